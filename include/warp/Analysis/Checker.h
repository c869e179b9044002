//===- Checker.h - The rules that need whole functions ----------*- C++ -*-===//

#ifndef WARP_ANALYSIS_CHECKER_H
#define WARP_ANALYSIS_CHECKER_H

#include "mlir/Support/LLVM.h"

namespace mlir {
class DialectRegistry;
class Location;
class Operation;
} // namespace mlir

namespace mlir::warp {

struct CheckOptions {
  /// A power of two from 4 to 64 at which the rules must hold, beside the
  /// widths that the code claims. 0 adds none.
  unsigned width = 0;
  bool warnings = true;
};

/// Checks the rules of docs/rules.md on the verified IR under `root`, which it
/// leaves unchanged. Violations go to the context's diagnostic handler.
LogicalResult checkModule(Operation *root, const CheckOptions &options = {});

/// Checks only that all device code under `root` can run on `width` lanes.
/// `runner` ends the sentence "... is pinned to 32 lanes, but", as in "gfx942
/// has 64".
LogicalResult checkRunsAtWidth(Operation *root, unsigned width,
                               const Twine &runner);

/// Reports an error unless `width` is 0 or a width that can be checked.
LogicalResult verifyWidthOption(Location loc, unsigned width);

/// The dialects that a pass must load before it calls `checkModule`.
void getCheckerDialects(DialectRegistry &registry);

} // namespace mlir::warp

#endif // WARP_ANALYSIS_CHECKER_H
