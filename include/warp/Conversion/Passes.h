//===- Passes.h - Passes out of the warp dialect ----------------*- C++ -*-===//

#ifndef WARP_CONVERSION_PASSES_H
#define WARP_CONVERSION_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "warp/Support/Chip.h"

namespace mlir::gpu {
class GPUModuleOp;
} // namespace mlir::gpu

namespace mlir::warp {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "warp/Conversion/Passes.h.inc"

/// The width at which `chip` runs the code under `root`: `requested` if it is
/// not 0, else the code's pin, else the chip's usual one. Reports an error if
/// the chip or the code cannot have it.
FailureOr<unsigned> resolveWidth(Operation *root, const Chip &chip,
                                 unsigned requested);

/// Whether `module` has the mark `warp.compile`, which `--warp-select` gives to
/// the modules that are not another compiler's.
bool isMarkedForCompiling(gpu::GPUModuleOp module);

} // namespace mlir::warp

#endif // WARP_CONVERSION_PASSES_H
