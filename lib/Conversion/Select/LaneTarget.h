//===- LaneTarget.h - The cross-lane instructions of a target ---*- C++ -*-===//

#ifndef WARP_LIB_CONVERSION_SELECT_LANETARGET_H
#define WARP_LIB_CONVERSION_SELECT_LANETARGET_H

#include "Combiner.h"
#include "Group.h"
#include "warp/Support/Chip.h"

namespace mlir::warp {

/// The lane that each lane reads. It lies in the reader's aligned run of
/// `reach` lanes, or else the result is not used.
struct Source {
  /// A lane number, taken modulo the width.
  Value lane;
  unsigned reach;
  /// If the lanes follow a pattern of `warp.shuffle` on `reach` positions: its
  /// mode, and an offset below `reach`. A target may have a faster way for it.
  std::optional<ShuffleMode> mode = std::nullopt;
  Value offset = {};
  /// Whether all lanes that run the read name the same lane.
  bool isUniform = false;

  /// A lane past the edge of `up` or `down` reads itself.
  static Source ofPattern(Emitter &emit, ShuffleMode mode, Value offset,
                          unsigned reach);
};

/// Every collective is built from these, on `i32` words. All lanes of
/// `group.party` run each one. A word read from any other lane is undefined.
class LaneTarget {
public:
  LaneTarget(unsigned width, unsigned maskBits, bool optimizes)
      : width(width), maskBits(maskBits), optimizes(optimizes) {}
  virtual ~LaneTarget() = default;

  const unsigned width;
  const unsigned maskBits;
  /// If not, each collective gets its general algorithm.
  const bool optimizes;

  virtual Values read(Emitter &emit, const Group &group, ValueRange words,
                      const Source &source) const = 0;

  /// The lanes of the group whose `predicate` is true.
  virtual Value ballot(Emitter &emit, const Group &group,
                       Value predicate) const = 0;

  /// The lanes of the group that hold the same words.
  virtual Value match(Emitter &emit, const Group &group,
                      ValueRange words) const = 0;

  virtual LogicalResult sync(Emitter &emit, const Group &group) const = 0;

  /// Stops the kernel unless `condition` holds.
  virtual void require(Emitter &emit, Value condition) const;

  /// Turns an undefined integer into an arbitrary one.
  virtual Value freeze(Emitter &emit, Value bits) const;

  /// Reports what the lowered code under `root` cannot do on this target.
  virtual LogicalResult verify(Operation *root) const { return success(); }

  // A target overrides the rest where it has something better.

  virtual Value vote(Emitter &emit, const Group &group, VoteMode mode,
                     Value predicate) const;

  /// Each is undefined for an empty mask, but for `firstLane`, which gives -1.
  virtual Value lowestLane(Emitter &emit, Value mask) const;
  virtual Value highestLane(Emitter &emit, Value mask) const;
  virtual Value firstLane(Emitter &emit, Value mask) const;

  /// The number of lanes of `mask` that are below this one.
  virtual Value countBelow(Emitter &emit, Value mask) const;

  /// Whether the median of three 32-bit integers is one instruction.
  virtual bool hasMedian() const { return false; }

  /// Reads the lane `size` below this one. Only the higher of two neighbouring
  /// runs of `size` lanes uses the result.
  virtual Values readLowerRun(Emitter &emit, const Group &group,
                              ValueRange words, unsigned size) const;

  /// How many of `count` values of `type` to reduce together by transposing.
  virtual unsigned countTransposed(const Group &group, const Combiner &combiner,
                                   Type type, unsigned count) const {
    return 1;
  }

  /// Reads any lane of the run of `size` lanes that neighbours this lane's,
  /// when the lanes of each run hold the same words.
  virtual Values readNeighborRun(Emitter &emit, const Group &group,
                                 ValueRange words, unsigned size) const;

  /// These give no values if the general algorithm should be used.
  virtual Values reduce(Emitter &emit, const Group &group,
                        const Combiner &combiner, ValueRange values) const {
    return {};
  }
  /// For the groups that `labels` make of the whole `warp`.
  virtual Values reduceByLabel(Emitter &emit, const Group &warp,
                               ValueRange labels, const Combiner &combiner,
                               ValueRange values) const {
    return {};
  }
  /// For whole runs, and for segments of them.
  virtual Values scanRun(Emitter &emit, const Group &group,
                         const Combiner &combiner, ValueRange values) const {
    return {};
  }
};

std::unique_ptr<LaneTarget> createNVVMTarget(const Chip &chip, bool optimizes);
std::unique_ptr<LaneTarget> createROCDLTarget(const Chip &chip, unsigned width,
                                              bool optimizes);
std::unique_ptr<LaneTarget> createPortableTarget(unsigned width);

} // namespace mlir::warp

#endif // WARP_LIB_CONVERSION_SELECT_LANETARGET_H
