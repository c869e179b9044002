//===- Group.h - A handle's groups at one op --------------------*- C++ -*-===//

#ifndef WARP_LIB_CONVERSION_SELECT_GROUP_H
#define WARP_LIB_CONVERSION_SELECT_GROUP_H

#include "mlir/IR/Value.h"
#include "warp/Dialect/LaneSet.h"

namespace mlir::warp {

/// The lanes of a group that use its total. The others may get any value.
enum class Readers : uint8_t { All, First, Last };

/// What selection knows about the group of each lane that runs an op.
struct Group {
  /// This lane's group, as a mask of lane numbers.
  Value lanes;
  /// The lanes that surely run the op with this one: `lanes`, or more.
  Value party;
  /// The lanes that may be in any group.
  uint64_t bound;
  /// Each group lies within an aligned run of this many lanes.
  unsigned span;
  /// The number of positions on the handle.
  unsigned positions;
  /// Whether each group has every lane of `bound` in its run.
  bool isExact;
  /// Whether every lane of the warp runs the op.
  bool wholeWarpRuns;
  /// Whether no other group of the warp runs the op at the same time.
  bool isAlone;
  Readers readers;
  /// If the groups are segments of whole runs: the ends of this lane's.
  Value first, last;

  /// Whether each group is a whole aligned run of `span` lanes.
  bool isRun() const {
    return isExact && llvm::all_of(getMembers(), [&](unsigned lane) {
             return getGroupOf(lane) == tileLanes(lane, span);
           });
  }

  /// Whether the warp has just one group, and it is `bound`.
  bool isSingle() const {
    return isExact && (!bound || getGroupOf(llvm::countr_zero(bound)) == bound);
  }

  uint64_t getGroupOf(unsigned lane) const {
    return bound & tileLanes(lane, span);
  }

  SmallVector<unsigned, maxWarpWidth> getMembers() const {
    SmallVector<unsigned, maxWarpWidth> members;
    for (uint64_t rest = bound; rest; rest &= rest - 1)
      members.push_back(llvm::countr_zero(rest));
    return members;
  }

  /// The part `subset` of each group, in code that the whole group still runs.
  Group restrictedTo(Value subset) const {
    Group part = *this;
    part.lanes = subset;
    part.isExact = part.isAlone = false;
    return part;
  }

  /// The runs of which the groups are segments.
  Group getRuns() const {
    Group runs = *this;
    runs.lanes = party;
    runs.isExact = true;
    runs.first = runs.last = {};
    return runs;
  }
};

} // namespace mlir::warp

#endif // WARP_LIB_CONVERSION_SELECT_GROUP_H
