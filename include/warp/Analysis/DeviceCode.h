//===- DeviceCode.h - The routines that run on a GPU ------------*- C++ -*-===//

#ifndef WARP_ANALYSIS_DEVICECODE_H
#define WARP_ANALYSIS_DEVICECODE_H

#include "mlir/Interfaces/CallInterfaces.h"
#include "warp/Analysis/AddressMap.h"
#include "warp/Dialect/Kernels.h"
#include "llvm/ADT/MapVector.h"

#include <deque>

namespace mlir::warp {

/// A `gpu.func`, a `func.func` with a body, or a `gpu.launch`.
struct Routine {
  Operation *op = nullptr;
  /// Its `warp.entry` or handle argument, if it has one.
  Value rootHandle;
  /// The block in which it always runs, if that is known.
  std::optional<BlockShape> block;
  /// The part of `DeviceCode::getNotableOps` that `walk` visits.
  SmallVector<Operation *, 0> notableOps;
  /// Its own calls, and the direct calls to it.
  SmallVector<CallOpInterface> calls, callers;
  /// An op that names it other than to call it.
  Operation *addressTaker = nullptr;
  /// An op of its own that is a barrier, or a call that may reach one.
  Operation *barrier = nullptr;
  bool isDevice = false;
  /// Whether only direct calls under the root can run it.
  bool isInternal = false;
  /// Whether it has `affine` ops, and regions of several blocks.
  bool hasAffineOps = false, hasBranches = false;
  /// Whether it is a private function that the program around it never runs, as
  /// outlining leaves behind. Its calls are in no routine's `callers`.
  bool isDead = false;

  Region &getBody() const { return op->getRegion(0); }
  unsigned getPinnedWidth() const;
  /// Whether `callers` are all the ways into it.
  bool hasKnownCallers() const { return isInternal && !callers.empty(); }
  /// Visits its ops in order, without those of the launches in it.
  void walk(function_ref<void(Operation *)> visit) const;
};

/// Whether every thread of a block must reach `op`.
bool isBarrier(Operation *op);

/// The call graph under a root op. A routine is device code if it is a kernel,
/// stands in a `gpu.module`, takes a handle, reaches a barrier, or is called
/// from device code. The rules apply to device code only.
///
/// It lists ops, so build it anew for a new analysis of changed IR.
class DeviceCode {
public:
  explicit DeviceCode(Operation *root);
  DeviceCode(DeviceCode &&) = default;

  auto getRoutines() const {
    return llvm::make_filter_range(
        routines, [](const Routine &routine) { return routine.isDevice; });
  }

  /// All ops under the root in order, but the arithmetic, control flow and
  /// plain memory accesses that touch no handle. Large programs do not fit the
  /// cache, so the checks read this list and do not walk the IR.
  ArrayRef<Operation *> getNotableOps() const { return notableOps; }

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
  /// For each routine, the functions whose address it takes.
  using Addresses = DenseMap<Operation *, SmallVector<Routine *, 2>>;
  using PlainNames = llvm::SmallDenseMap<OperationName, bool, 64>;

  Routine *find(Operation *op) const { return routineOfOp.lookup(op); }
  void collect(Operation *op, Routine *around, PlainNames &plainNames);
  void findCalls(Routine &routine, SymbolTableCollection &symbols);
  Addresses findAddressTakers(SymbolTableCollection &symbols);
  void spreadBarriers(SmallVector<Routine *> pending);
  void spreadDeviceCode(const Addresses &addresses);
  void findDeadCode();
  void inferBlocks();

  std::deque<Routine> routines;
  SmallVector<Operation *, 0> notableOps;
  detail::AddressMap<Operation *, Routine *> routineOfOp;
  detail::AddressMap<Operation *, Operation *> callees;
  /// Only for the blocks that are not directly in a routine.
  mutable detail::AddressMap<Block *, const Routine *> routineOfBlock;
  mutable std::pair<Block *, const Routine *> lastRoutineOfBlock;
};

} // namespace mlir::warp

#endif // WARP_ANALYSIS_DEVICECODE_H
