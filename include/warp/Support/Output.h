//===- Output.h - Writing output files --------------------------*- C++ -*-===//

#ifndef WARP_SUPPORT_OUTPUT_H
#define WARP_SUPPORT_OUTPUT_H

#include "mlir/Support/LLVM.h"

namespace mlir::warp {

/// Writes `contents` to `path` ("-" is standard output) whole or not at all. On
/// failure, prints why to `errors`.
LogicalResult writeOutput(StringRef path, StringRef contents,
                          raw_ostream &errors);

/// For tools: LLVM's back ends abort on an instruction that the chip lacks.
/// This makes that an error message and exit code 1.
void exitCleanlyOnBackEndErrors();

} // namespace mlir::warp

#endif // WARP_SUPPORT_OUTPUT_H
