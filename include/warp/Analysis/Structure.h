//===- Structure.h - Bringing control flow into scf form --------*- C++ -*-===//

#ifndef WARP_ANALYSIS_STRUCTURE_H
#define WARP_ANALYSIS_STRUCTURE_H

#include "mlir/Support/LLVM.h"

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::warp {

class DeviceCode;

/// Whether `structureControlFlow` has anything to do.
bool needsStructuring(const DeviceCode &code);

/// Rewrites the `cf` branches and `affine` ops of the device code under `root`
/// to `scf`, where it is plain at which point lanes part and meet again. The
/// checker, the simulator and the lowering all start with this, so they agree
/// on those points.
LogicalResult structureControlFlow(Operation *root);

} // namespace mlir::warp

#endif // WARP_ANALYSIS_STRUCTURE_H
