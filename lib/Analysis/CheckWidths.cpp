//===- CheckWidths.cpp - Rule `width` -------------------------------------===//

#include "Checks.h"
#include "warp/Dialect/Rules.h"

using namespace mlir;
using namespace mlir::warp;

/// The width that `op` needs, if it needs one that `pinned` does not grant.
static std::optional<std::string> findWidthNeed(Operation *op,
                                                unsigned pinned) {
  for (Type type : op->getResultTypes())
    if (unsigned width = getPinnedWidth(type); width && width != pinned)
      return "makes " + quote(type);
  auto split = dyn_cast<DivergeOp>(op);
  LaneSetAttr by = split ? split.getByAttr() : LaneSetAttr();
  if (by && !by.getNamed() && (!pinned || by.getBits() & ~lowLanes(pinned)))
    return "splits by the mask " + by.str();
  return std::nullopt;
}

LogicalResult warp::checkClaimedWidths(const Routine &routine) {
  if (!routine.rootHandle)
    return success();
  unsigned pinned = routine.getPinnedWidth();
  for (Operation *op : routine.notableOps) {
    std::optional<std::string> need = findWidthNeed(op, pinned);
    if (!need)
      continue;
    InFlightDiagnostic diag = emitRuleError(
        op, Rule::Width,
        *need + " in code for " +
            (pinned ? std::to_string(pinned) : "both 32 and 64") + " lanes");
    diag.attachNote(routine.rootHandle.getLoc())
        << "the widths are claimed here";
    diag.attachNote() << "use named sets without a width, or pin all handles "
                         "to the same one";
    return diag;
  }
  return success();
}

/// Whether the tiles that `handle` has, if any, are whole at `width`.
static bool hasWholeTiles(Value handle, unsigned width) {
  unsigned size = getPositionCount(handle.getType(), width);
  auto view = handle.getDefiningOp<TileOp>();
  return size <= width && (!view || !view.getMissingLanes(width));
}

LogicalResult warp::checkGivenWidth(const Routine &routine, unsigned width,
                                    const Twine &runner) {
  Value root = routine.rootHandle;
  if (!root)
    return success();
  if (unsigned pinned = routine.getPinnedWidth(); pinned && pinned != width) {
    InFlightDiagnostic diag =
        emitRuleError(root.getLoc(), Rule::Width,
                      quote(root.getType()) + " is pinned to " + Twine(pinned) +
                          " lanes, but " + runner);
    diag.attachNote()
        << "drop the width from the types; '!warp.tile<32>' gives "
           "groups of 32 on every chip";
    return diag;
  }

  Value broken = hasWholeTiles(root, width) ? Value() : root;
  for (Operation *op : routine.notableOps)
    for (Value result : op->getResults())
      if (!broken && !hasWholeTiles(result, width))
        broken = result;
  if (!broken)
    return success();
  InFlightDiagnostic diag =
      emitRuleError(broken.getLoc(), Rule::Width,
                    quote(broken.getType()) + " lacks lanes when " + runner);
  diag.attachNote() << "use a wider warp or smaller tiles";
  return diag;
}
