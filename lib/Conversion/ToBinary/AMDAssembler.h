//===- AMDAssembler.h - From AMD assembly to an object file -----*- C++ -*-===//

#ifndef WARP_LIB_CONVERSION_TOBINARY_AMDASSEMBLER_H
#define WARP_LIB_CONVERSION_TOBINARY_AMDASSEMBLER_H

#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "llvm/Support/Error.h"

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::warp {

/// Unlike upstream's `ROCDL::assembleIsa`, this returns the assembler's errors
/// instead of printing them and reporting success.
llvm::Expected<std::string> assembleForAMD(StringRef assembly,
                                           ROCDL::ROCDLTargetAttr target);

/// Keeps LLVM from folding the DPP moves of `code` into their users.
void keepDppMovesApart(llvm::Module &code);

/// Splits each dual instruction that has a select and names `vcc_lo`. LLVM 22
/// counts that register once, and may pair more scalars than the chip can read.
std::string splitDualSelects(StringRef assembly);

} // namespace mlir::warp

#endif // WARP_LIB_CONVERSION_TOBINARY_AMDASSEMBLER_H
