//===- Output.h - Writing output files --------------------------*- C++ -*-===//

#ifndef WARP_SUPPORT_OUTPUT_H
#define WARP_SUPPORT_OUTPUT_H

#include "mlir/Support/LLVM.h"

namespace mlir::warp {

/// Writes `contents` to `path` ("-" is standard output) whole or not at all. On
/// failure, prints why to `errors`.
LogicalResult writeOutput(StringRef path, StringRef contents,
                          raw_ostream &errors);

} // namespace mlir::warp

#endif // WARP_SUPPORT_OUTPUT_H
