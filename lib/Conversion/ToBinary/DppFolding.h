//===- DppFolding.h - Undoing a wrong fold of LLVM 22 -----------*- C++ -*-===//
//
// On gfx1100, LLVM folds a DPP move into a 64-bit-encoded instruction even if
// that has a constant as its second source, which its assembler then refuses.
// The only switch for the fold is a global option, so such code is generated
// again with the moves hidden from it.
//
//===----------------------------------------------------------------------===//

#ifndef WARP_LIB_CONVERSION_TOBINARY_DPPFOLDING_H
#define WARP_LIB_CONVERSION_TOBINARY_DPPFOLDING_H

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Module;
} // namespace llvm

namespace mlir::warp {

bool hasConstantInLongDpp(llvm::StringRef assembly);

/// Keeps every DPP move of `code` an instruction of its own.
void keepDppMovesApart(llvm::Module &code);

} // namespace mlir::warp

#endif // WARP_LIB_CONVERSION_TOBINARY_DPPFOLDING_H
