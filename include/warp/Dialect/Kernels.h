//===- Kernels.h - Kernels, launches and their blocks -----------*- C++ -*-===//

#ifndef WARP_DIALECT_KERNELS_H
#define WARP_DIALECT_KERNELS_H

#include "mlir/IR/Operation.h"

#include <array>
#include <optional>

namespace mlir::warp {

/// The most threads in a block, on both vendors' chips.
constexpr unsigned maxBlockThreads = 1024;

/// The most blocks along one axis of a grid: CUDA's limit.
constexpr unsigned maxGridBlocks = INT32_MAX;

/// The threads of a block along x, y and z.
using BlockShape = std::array<unsigned, 3>;

inline unsigned countThreads(BlockShape shape) {
  return shape[0] * shape[1] * shape[2];
}

/// Whether threads start in the region of `op`: a kernel or a `gpu.launch`.
bool isKernel(Operation *op);

/// The block sizes that a kernel or launch states, valid or not.
std::optional<std::array<int64_t, 3>> getStatedBlockSize(Operation *kernel);

/// The block of a kernel or launch, if it states one that a GPU can run.
std::optional<BlockShape> getKnownBlockShape(Operation *kernel);

/// The function or `gpu.launch` whose body holds `op`, if any.
Operation *getEnclosingRoutine(Operation *op);

/// The handle that a function or launch starts with: the result of its
/// `warp.entry`, or its handle argument. Null if it has neither.
Value getRootHandle(Operation *routine);

} // namespace mlir::warp

#endif // WARP_DIALECT_KERNELS_H
