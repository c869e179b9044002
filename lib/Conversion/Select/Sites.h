//===- Sites.h - The ops to lower, and the facts at each --------*- C++ -*-===//

#ifndef WARP_LIB_CONVERSION_SELECT_SITES_H
#define WARP_LIB_CONVERSION_SELECT_SITES_H

#include "warp/Analysis/Uniformity.h"

namespace mlir::warp {

/// An op to lower, and what is known at it before any op has changed.
struct Site {
  Operation *op;
  const LaneNode *executing;
  /// The widths, which are powers of two, at which the whole warp runs it.
  unsigned wholeWarpWidths;
  /// For a reduction: whether only the first lane of the warp, or the first
  /// thread of the block, uses the total.
  bool onlyFirstReads = false;
  /// For a shuffle: whether its offset is uniform over the warp.
  bool hasUniformOffset = false;
  /// For `warp.mask.count_below`: whether each lane names its own number.
  bool namesOwnLane = false;
  /// For a `warp.on`: the next op, if it runs all the other lanes.
  OnOp complement = {};
};

inline bool hasFullWarps(const Routine &routine, unsigned width) {
  return routine.block && countThreads(*routine.block) % width == 0;
}

/// The sites of `routine` in program order, given an analysis for each width.
/// Code that `optimizes` has only one.
SmallVector<Site> findSites(const Routine &routine,
                            const HandleAnalysis &handles,
                            std::deque<UniformityAnalysis> &analyses,
                            bool optimizes);

} // namespace mlir::warp

#endif // WARP_LIB_CONVERSION_SELECT_SITES_H
