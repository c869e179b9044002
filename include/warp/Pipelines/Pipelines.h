//===- Pipelines.h - From source to device code -----------------*- C++ -*-===//

#ifndef WARP_PIPELINES_PIPELINES_H
#define WARP_PIPELINES_PIPELINES_H

#include "mlir/Support/LLVM.h"

namespace mlir {
class DialectRegistry;
class OpPassManager;
} // namespace mlir

namespace mlir::warp {

/// Adds the warp dialect, upstream's dialects, and all that lowering needs.
void registerAll(DialectRegistry &registry);

/// Makes the project's passes and pipelines known by their command-line names.
void registerPassesAndPipelines();

} // namespace mlir::warp

#endif // WARP_PIPELINES_PIPELINES_H
