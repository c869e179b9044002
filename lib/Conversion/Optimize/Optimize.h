//===- Optimize.h - Rewrites of several warp ops at once --------*- C++ -*-===//
//
// These run on checked, structured IR for one width, just before selection.
// Their output keeps its meaning but not the rules: see `fillAbsentLanes`.
//
//===----------------------------------------------------------------------===//

#ifndef WARP_LIB_CONVERSION_OPTIMIZE_OPTIMIZE_H
#define WARP_LIB_CONVERSION_OPTIMIZE_OPTIMIZE_H

#include "../SelectionRules.h"
#include "warp/Support/Chip.h"

namespace mlir::warp {

/// Turns ladders of shuffles into `warp.reduce`, where the result is the same.
void recognizeLadders(Operation *root, unsigned width, SelectionRules &used);

/// Turns independent reductions on one handle into a reduction of a vector.
void fuseReductions(Operation *root, SelectionRules &used);

/// Moves reductions and scans on a half out of its `warp.on`. Selection then
/// runs them on the lanes that were split, and the other half adds nothing.
void fillAbsentLanes(Operation *root, unsigned width, SelectionRules &used);

/// Runs a `warp.on` of a few harmless ops in all lanes, with no branch.
void flattenRegions(Operation *root, SelectionRules &used);

/// Shows the back end the uniform values and branches that it would not find.
void exposeUniformity(Operation *root, Vendor vendor, unsigned width,
                      SelectionRules &used);

/// Keeps the back end from combining, across the warp, an atomic that only one
/// lane runs.
void hideLeaderAtomics(Operation *root, Vendor vendor, unsigned width,
                       SelectionRules &used);

} // namespace mlir::warp

#endif // WARP_LIB_CONVERSION_OPTIMIZE_OPTIMIZE_H
