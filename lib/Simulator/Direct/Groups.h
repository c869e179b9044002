//===- Groups.h - Handles at run time ---------------------------*- C++ -*-===//
//
// A handle is one scalar. Each lane holds the mask of its own group there, or 0
// if it is not in the handle. The checks below read nothing else, so they are
// independent of the static checker.
//
//===----------------------------------------------------------------------===//

#ifndef WARP_LIB_SIMULATOR_DIRECT_GROUPS_H
#define WARP_LIB_SIMULATOR_DIRECT_GROUPS_H

#include "../Lanewise.h"
#include "warp/Dialect/WarpOps.h"

namespace mlir::warp::sim {

class Handle {
public:
  Handle(Translator &t, Value value)
      : scalar(t.getScalar(value)),
        positions(getPositionCount(value.getType(), t.getTarget().width)) {}

  LaneMask getGroup(Warp &warp, unsigned lane) const {
    return warp.word(scalar, lane);
  }
  /// The active lanes that are in the handle.
  LaneMask getMembers(Warp &warp) const { return warp.whereTrue(scalar); }

  unsigned countPositions() const { return positions; }
  /// The lane at position 0, as `lane` counts.
  unsigned getOrigin(unsigned lane) const { return lane & ~(positions - 1); }

  /// Faults unless the whole group of each of `lanes` is active.
  LogicalResult requireWholeGroups(Warp &warp, LaneMask lanes) const;

  /// Faults unless the active lanes are exactly some of the handle's groups.
  LogicalResult beginCollective(Warp &warp) const;

private:
  Scalar scalar;
  unsigned positions;
};

/// Emits a collective that calls `run(warp, group)` once for each active group.
template <typename Fn>
void emitForEachGroup(Translator &t, Handle handle, const Fn &run) {
  t.emit([=](Warp &warp) {
    if (failed(handle.beginCollective(warp)))
      return failure();
    for (LaneMask rest = warp.active; rest;) {
      LaneMask group = handle.getGroup(warp, firstLane(rest));
      rest &= ~group;
      if constexpr (std::is_void_v<decltype(run(warp, group))>)
        run(warp, group);
      else if (failed(run(warp, group)))
        return failure();
    }
    return success();
  });
}

/// Emits a block-wide op, whose `action` runs once for all warps.
void emitForBlock(Translator &t, Handle handle, TeamAction action);

/// The lanes of `group` in which `value` has the bits that it has in `lane`.
LaneMask findEqualLanes(Warp &warp, ArrayRef<Scalar> value, LaneMask group,
                        unsigned lane);

} // namespace mlir::warp::sim

#endif // WARP_LIB_SIMULATOR_DIRECT_GROUPS_H
