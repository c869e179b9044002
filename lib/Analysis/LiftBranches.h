//===- LiftBranches.h - From `cf` branches to `scf` -------------*- C++ -*-===//

#ifndef WARP_LIB_ANALYSIS_LIFTBRANCHES_H
#define WARP_LIB_ANALYSIS_LIFTBRANCHES_H

#include "mlir/IR/Operation.h"

namespace mlir::warp {

/// Rewrites each region of several blocks in `routine` to `scf` ops.
LogicalResult liftBranches(Operation *routine);

} // namespace mlir::warp

#endif // WARP_LIB_ANALYSIS_LIFTBRANCHES_H
