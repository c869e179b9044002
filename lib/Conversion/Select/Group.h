//===- Group.h - A handle's groups at one op --------------------*- C++ -*-===//

#ifndef WARP_LIB_CONVERSION_SELECT_GROUP_H
#define WARP_LIB_CONVERSION_SELECT_GROUP_H

#include "mlir/IR/Value.h"
#include "warp/Dialect/LaneSet.h"

namespace mlir::warp {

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
    part.isExact = false;
    return part;
  }
};

} // namespace mlir::warp

#endif // WARP_LIB_CONVERSION_SELECT_GROUP_H
