//===- Collectives.h - Each collective in terms of a target -----*- C++ -*-===//

#ifndef WARP_LIB_CONVERSION_SELECT_COLLECTIVES_H
#define WARP_LIB_CONVERSION_SELECT_COLLECTIVES_H

#include "LaneTarget.h"

namespace mlir::warp {

// Shuffles.cpp

/// Reads values of any payload type.
Values emitRead(Emitter &emit, const Group &group, ValueRange values,
                const Source &source);
Value emitShuffle(Emitter &emit, const Group &group, ShuffleOp op,
                  bool hasUniformOffset);
/// The values of the group's first lane, or of its last.
Values emitReadFirst(Emitter &emit, const Group &group, ValueRange values);
Values emitReadLast(Emitter &emit, const Group &group, ValueRange values);
/// The values of the group's next lower lane; undefined in its first lane.
Values emitReadPrevious(Emitter &emit, const Group &group, ValueRange values);
Value emitRank(Emitter &emit, const Group &group);
Value areEqual(Emitter &emit, ValueRange lhs, ValueRange rhs);

// Reductions.cpp

/// The segments into which `heads` cuts each group.
Group emitSegments(Emitter &emit, const Group &group, Value heads);
Values emitReduce(Emitter &emit, const Group &group, const Combiner &combiner,
                  ValueRange values);
/// The total of the group's lanes within each aligned run of `size`.
Values emitReduceTree(Emitter &emit, const Group &group,
                      const Combiner &combiner, ValueRange values,
                      unsigned size);
Values emitInclusiveScan(Emitter &emit, const Group &group,
                         const Combiner &combiner, ValueRange values);

/// A lane's place in a scan, from which its exclusive result follows.
struct ScanStep {
  ValueRange own, inclusive;
  /// Whether a lane comes before this one, and a way to get its `inclusive`.
  Value hasPrevious;
  function_ref<Values()> readPrevious;
};
Values emitExclusive(Emitter &emit, const Combiner &combiner,
                     const ScanStep &step, ValueRange init);
Values emitScan(Emitter &emit, const Group &group, ScanOp op,
                ValueRange values);

// VectorReductions.cpp

/// The most values that one transposed reduction takes.
constexpr unsigned maxTransposed = 16;

/// Reduces a vector of a built-in kind; no values if it should stay whole.
Values emitVectorReduce(Emitter &emit, const Group &group,
                        const Combiner &combiner, Value vector);

// Sort.cpp

Values emitSort(Emitter &emit, const Group &group, SortOp op);

// BlockCollectives.cpp

/// Lowers a block-wide op, given the group of the whole warp. Its `readers` are
/// those of the block. `ownInboxes` counts the routine's unshared buffers.
FailureOr<Values> emitBlockCollective(Emitter &emit, const Group &warp,
                                      Operation *op,
                                      SymbolTableCollection &symbols,
                                      unsigned &ownInboxes);

} // namespace mlir::warp

#endif // WARP_LIB_CONVERSION_SELECT_COLLECTIVES_H
