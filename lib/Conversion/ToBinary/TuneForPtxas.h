//===- TuneForPtxas.h - LLVM IR in the forms that suit ptxas ----*- C++ -*-===//

#ifndef WARP_LIB_CONVERSION_TOBINARY_TUNEFORPTXAS_H
#define WARP_LIB_CONVERSION_TOBINARY_TUNEFORPTXAS_H

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::warp {

/// Rewrites 64-bit index arithmetic for chips whose registers have 32 bits.
/// Runs after LLVM's optimiser, which would undo it.
void tuneForPtxas(llvm::Module &code);

} // namespace mlir::warp

#endif // WARP_LIB_CONVERSION_TOBINARY_TUNEFORPTXAS_H
