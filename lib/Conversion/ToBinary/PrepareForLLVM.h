//===- PrepareForLLVM.h - What must happen before conversion ----*- C++ -*-===//

#ifndef WARP_LIB_CONVERSION_TOBINARY_PREPAREFORLLVM_H
#define WARP_LIB_CONVERSION_TOBINARY_PREPAREFORLLVM_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "warp/Support/Chip.h"

namespace mlir::warp {

/// Rewrites the structured code that upstream's conversions or LLVM would
/// refuse, or would give another meaning.
LogicalResult prepareForLLVM(gpu::GPUModuleOp module, Vendor vendor);

} // namespace mlir::warp

#endif // WARP_LIB_CONVERSION_TOBINARY_PREPAREFORLLVM_H
