//===- Program.h - A kernel in the form that runs ---------------*- C++ -*-===//

#ifndef WARP_LIB_SIMULATOR_PROGRAM_H
#define WARP_LIB_SIMULATOR_PROGRAM_H

#include "warp/Simulator/Simulator.h"
#include "llvm/ADT/FunctionExtras.h"

#include <vector>

namespace mlir::warp::sim {

class Warp;

/// A register of a function's frame: one 64-bit word for each lane, and the set
/// of lanes in which it is undefined.
using Slot = unsigned;

/// Where a scalar lives. Every value is a list of these: a vector or struct has
/// one per element, a handle has its groups, and a memref has its descriptor.
struct Scalar {
  Slot slot = 0;
  unsigned bits = 0;

  /// A wide scalar goes on in the next slot.
  bool isWide() const { return bits > 64; }
};
using Scalars = SmallVector<Scalar, 2>;

/// Stands for the position of an instruction.
enum class Label : unsigned {};

/// What a warp does after an instruction.
enum class Status : uint8_t { Running, Waiting, Done, Fault };

/// Work on warps that all stand at one instruction.
using TeamAction = llvm::unique_function<Status(MutableArrayRef<Warp>) const>;

struct Instruction {
  /// Runs all active lanes. Slots and attributes are decoded into its captures.
  llvm::unique_function<Status(Warp &) const> run;
  /// Runs once when the whole block waits at the instruction. May be empty.
  TeamAction onceAllArrive;
  Operation *op;
};

struct Function {
  Label entry{};
  Scalars arguments;
  unsigned slotCount = 0;
};

/// A buffer that the program brings: a global or a workgroup attribution.
struct StaticBuffer {
  uint64_t size = 0;
  bool isPerBlock = false;
  bool isConstant = false;
  /// Empty if the buffer starts undefined.
  std::vector<uint8_t> contents;
};

struct Program {
  gpu::GPUFuncOp kernel;
  Target target;
  Observer *observer = nullptr;
  std::vector<Instruction> code;
  /// The position in `code` of each label.
  std::vector<unsigned> labels;
  /// The kernel comes first.
  std::vector<Function> functions;
  std::vector<StaticBuffer> buffers;
};

/// The order of a memref's scalars. Its sizes and then its strides follow.
/// `Base` counts bytes from the start of the buffer, and the others elements.
enum DescriptorField : uint8_t { BufferId, Base, Offset, FirstSize };

} // namespace mlir::warp::sim

#endif // WARP_LIB_SIMULATOR_PROGRAM_H
