//===- DeviceCode.h - The routines that run on a GPU ------------*- C++ -*-===//

#ifndef WARP_ANALYSIS_DEVICECODE_H
#define WARP_ANALYSIS_DEVICECODE_H

#include "mlir/Interfaces/CallInterfaces.h"
#include "warp/Dialect/Kernels.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::warp {

/// A `gpu.func`, a `func.func` with a body, or a `gpu.launch`.
struct Routine {
  Operation *op = nullptr;
  /// Its `warp.entry` or handle argument, if it has one.
  Value rootHandle;
  /// The block in which it always runs, if that is known.
  std::optional<BlockShape> block;
  /// Its own calls, and the direct calls to it.
  SmallVector<CallOpInterface> calls, callers;
  /// An op that names it other than to call it.
  Operation *addressTaker = nullptr;
  /// An op of its own that is a barrier, or a call that may reach one.
  Operation *barrier = nullptr;
  bool isDevice = false;
  /// Whether it is a private function that the program around it never runs, as
  /// outlining leaves behind. Its calls are in no routine's `callers`.
  bool isDead = false;

  Region &getBody() const { return op->getRegion(0); }
  unsigned getPinnedWidth() const;
  /// Whether `callers` are all the ways into it.
  bool hasKnownCallers() const;
  /// Visits its ops in order, without those of the launches in it.
  void walk(function_ref<void(Operation *)> visit) const;
};

/// Whether every thread of a block must reach `op`.
bool isBarrier(Operation *op);

/// The call graph under a root op. A routine is device code if it is a kernel,
/// stands in a `gpu.module`, takes a handle, reaches a barrier, or is called
/// from device code. The rules apply to device code only.
class DeviceCode {
public:
  explicit DeviceCode(Operation *root);

  auto getRoutines() const {
    return llvm::make_filter_range(
        llvm::make_second_range(routines),
        [](const Routine &routine) { return routine.isDevice; });
  }

  /// The routine, device code or not, whose body holds `block`.
  const Routine *getRoutineOf(Block *block) const;

  /// The routine that `call` runs; null if it is indirect or external.
  const Routine *getCallee(CallOpInterface call) const;

  /// The function, possibly a declaration, that `call` names.
  Operation *getCalleeOp(CallOpInterface call) const {
    return callees.lookup(call);
  }

  /// Whether `op` is a barrier, or a call that may reach one.
  bool mayReachBarrier(Operation *op) const;

private:
  Routine *find(Operation *op);
  void findAddressTakers(Operation *root, SymbolTableCollection &symbols);
  void spreadBarriers(SmallVector<Routine *> pending);
  void spreadDeviceCode();
  void findDeadCode();
  void inferBlocks();

  llvm::MapVector<Operation *, Routine> routines;
  DenseMap<Operation *, Operation *> callees;
  mutable DenseMap<Block *, const Routine *> routineOfBlock;
};

} // namespace mlir::warp

#endif // WARP_ANALYSIS_DEVICECODE_H
