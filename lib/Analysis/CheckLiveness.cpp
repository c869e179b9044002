//===- CheckLiveness.cpp - Which handles and values an op may use ---------===//
//
// Walks a routine in order, keeping track of which sets of lanes are live and
// which one is executing. None of this depends on the warp width.
//
//===----------------------------------------------------------------------===//

#include "Checks.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "warp/Dialect/Rules.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::warp;

namespace {
class LivenessChecker {
public:
  LivenessChecker(const Routine &routine, const HandleAnalysis &handles)
      : routine(routine), handles(handles) {}

  LogicalResult run();

private:
  struct SetState {
    bool isLive = false;
    /// The split or merge that last made or ended the set.
    Operation *changedBy = nullptr;
  };
  /// For each set that a block has changed, its state before the block.
  using Changes = llvm::MapVector<const LaneNode *, SetState>;

  // These fail on a fault after which the sets are no longer known. Other
  // faults only set `hasFaults`, so that the walk can find more.
  LogicalResult checkBlock(Block &block);
  LogicalResult checkOp(Operation *op, Changes &changes);
  LogicalResult checkDiverge(DivergeOp op, Changes &changes);
  LogicalResult checkMerge(MergeOp op, Changes &changes);
  LogicalResult checkMergeSide(MergeOp op, Value half, const Changes &changes);
  LogicalResult checkAllMerged(const Changes &changes);
  LogicalResult checkExecuting(Operation *op, Value handle);
  LogicalResult checkWithinExecuting(Operation *op, Value handle);
  LogicalResult checkLive(Operation *op, Value handle);
  LogicalResult checkWholeWarp(Operation *op, Value handle);
  void checkDefined(Operation *op, ValueRange values, Value user);
  void restrictTo(ValueRange values, Value handle);

  void setLive(Value handle, bool isLive, Operation *op, Changes &changes);
  const LaneNode *getLanes(Value handle) const {
    return handles.lookup(handle)->lanes;
  }
  std::string describeLanesOf(Value handle, Value without) const;
  void noteExecuting(InFlightDiagnostic &diag) const;

  const Routine &routine;
  const HandleAnalysis &handles;
  DenseMap<const LaneNode *, SetState> sets;
  /// For each value that exists only in some lanes, their handle.
  DenseMap<Value, Value> partialValues;
  Value executing;
  OnOp innermostOn;
  bool hasFaults = false;
};
} // namespace

LogicalResult LivenessChecker::run() {
  executing = routine.rootHandle;
  sets[getLanes(executing)].isLive = true;
  for (Block &block : routine.getBody())
    if (failed(checkBlock(block)))
      return failure();
  return failure(hasFaults);
}

void LivenessChecker::setLive(Value handle, bool isLive, Operation *op,
                              Changes &changes) {
  SetState &state = sets[getLanes(handle)];
  changes.try_emplace(getLanes(handle), state);
  state = {isLive, op};
}

/// Spells the lanes that `handle` has and `without` may lack.
std::string LivenessChecker::describeLanesOf(Value handle,
                                             Value without) const {
  unsigned width = getClaimedWidths(routine.getPinnedWidth()).front();
  const HandleInfo &lacking = *handles.lookup(without);
  uint64_t lanes = handles.lookup(handle)->bound.getMask(width) &
                   ~lacking.bound.getMask(width);
  if (lanes)
    return describeLanes(lanes);
  return "the lanes on the other side of a split";
}

void LivenessChecker::noteExecuting(InFlightDiagnostic &diag) const {
  if (!innermostOn)
    return;
  diag.attachNote(innermostOn->getLoc())
      << "only " << executing.getType() << " runs this region";
  DivergeOp split = getLanes(executing)->split;
  if (split && split.getCondition())
    diag.attachNote(split.getCondition().getLoc())
        << "this value split the lanes";
}

//===----------------------------------------------------------------------===//
// Uses of handles
//===----------------------------------------------------------------------===//

LogicalResult LivenessChecker::checkLive(Operation *op, Value handle) {
  SetState state = sets.lookup(getLanes(handle));
  if (state.isLive)
    return success();
  if (isa_and_present<DivergeOp>(state.changedBy)) {
    auto split = cast<DivergeOp>(state.changedBy);
    InFlightDiagnostic diag = emitRuleError(
        op, Rule::Diverge,
        "uses " + quote(handle.getType()) + " while it is split, and " +
            describeLanesOf(handle, split.getInside()) + " are apart");
    diag.attachNote(split.getLoc()) << "it is split here";
    diag.attachNote() << "join the halves with 'warp.merge' first, or use one "
                         "of them inside 'warp.on'";
    return diag;
  }
  InFlightDiagnostic diag = emitRuleError(
      op, Rule::Executing,
      "uses the half " + quote(handle.getType()) + " after it has been merged");
  if (state.changedBy)
    diag.attachNote(state.changedBy->getLoc()) << "it is merged here";
  diag.attachNote() << "move this before the merge, or use the merged handle";
  return diag;
}

LogicalResult LivenessChecker::checkWithinExecuting(Operation *op,
                                                    Value handle) {
  if (getLanes(executing)->contains(getLanes(handle)))
    return checkLive(op, handle);
  InFlightDiagnostic diag = emitRuleError(
      op, Rule::Executing,
      Twine(isa<OnOp>(op) ? "needs " : "waits for ") +
          describeLanesOf(handle, executing) + ", which do not run it");
  noteExecuting(diag);
  diag.attachNote() << "use the handle of this 'warp.on', or move the op after "
                       "the merge";
  return diag;
}

LogicalResult LivenessChecker::checkExecuting(Operation *op, Value handle) {
  if (failed(checkWithinExecuting(op, handle)))
    return failure();
  if (getLanes(handle) == getLanes(executing))
    return success();
  InFlightDiagnostic diag =
      emitRuleError(op, Rule::Executing,
                    "is also run by " + describeLanesOf(executing, handle) +
                        ", which are not in " + quote(handle.getType()));
  if (Operation *maker = sets.lookup(getLanes(handle)).changedBy)
    diag.attachNote(maker->getLoc()) << "this half is made here";
  diag.attachNote() << "put the op inside a 'warp.on' of that handle";
  return diag;
}

/// A block-wide op combines whole warps. Rule `uniform` keeps it out of halves.
LogicalResult LivenessChecker::checkWholeWarp(Operation *op, Value handle) {
  const HandleInfo &info = *handles.lookup(handle);
  std::optional<LaneSet> set = getStaticSet(handle.getType());
  bool isEntry = isKernel(routine.op) && !info.keys &&
                 info.tileSize == maxWarpWidth && !info.lanes->parent;
  if (set ? set->isAll() : isEntry)
    return success();
  InFlightDiagnostic diag = emitRuleError(
      op, Rule::Executing,
      "needs the handle of the whole warp, not " + quote(handle.getType()));
  diag.attachNote()
      << "pass 'all'; the 'dyn' handle of 'warp.entry' will do only "
         "in the kernel itself, since a function's may be any group";
  return diag;
}

//===----------------------------------------------------------------------===//
// Values that exist in some lanes only
//===----------------------------------------------------------------------===//

void LivenessChecker::restrictTo(ValueRange values, Value handle) {
  if (getLanes(handle) != getLanes(executing))
    for (Value value : values)
      partialValues[value] = handle;
}

/// Checks that `values` exist in all lanes of the handle `user`.
void LivenessChecker::checkDefined(Operation *op, ValueRange values,
                                   Value user) {
  for (Value value : values) {
    // The op is nearer at hand than the map.
    Operation *maker = value.getDefiningOp();
    if (!isa_and_present<OnOp, MergeOp, RankOp, SizeOp>(maker))
      continue;
    Value owner = partialValues.lookup(value);
    if (!owner || getLanes(owner)->contains(getLanes(user)))
      continue;
    hasFaults = true;
    partialValues.erase(value);
    InFlightDiagnostic diag = emitRuleError(
        op, Rule::Defined,
        "uses a value that does not exist in " + describeLanesOf(user, owner));
    diag.attachNote(value.getLoc())
        << "only " << owner.getType() << " computes it";
    diag.attachNote() << "give the other lanes a value with 'warp.merge', or "
                         "use it inside a 'warp.on' of those lanes";
  }
}

//===----------------------------------------------------------------------===//
// Splits and merges
//===----------------------------------------------------------------------===//

LogicalResult LivenessChecker::checkDiverge(DivergeOp op, Changes &changes) {
  if (failed(checkWithinExecuting(op, op.getHandle())))
    return failure();
  checkDefined(op, op->getOperands(), op.getHandle());
  setLive(op.getHandle(), false, op, changes);
  setLive(op.getInside(), true, op, changes);
  setLive(op.getOutside(), true, op, changes);
  return success();
}

LogicalResult LivenessChecker::checkMergeSide(MergeOp op, Value half,
                                              const Changes &changes) {
  SetState state = sets.lookup(getLanes(half));
  if (state.isLive && changes.contains(getLanes(half)))
    return success();
  StringRef problem = "was not made in this block";
  StringRef fix = "merge the halves in the block that splits them";
  if (!state.isLive && isa_and_present<DivergeOp>(state.changedBy)) {
    problem = "is itself split";
    fix = "merge its own halves first";
  } else if (!state.isLive) {
    problem = "is already merged";
    fix = "merge each half once";
  }
  InFlightDiagnostic diag = emitRuleError(
      op, Rule::Merge, "takes " + quote(half.getType()) + ", which " + problem);
  if (state.changedBy)
    diag.attachNote(state.changedBy->getLoc())
        << (state.isLive ? "it is made here" : "that happens here");
  diag.attachNote() << fix;
  return diag;
}

LogicalResult LivenessChecker::checkMerge(MergeOp op, Changes &changes) {
  if (failed(checkMergeSide(op, op.getLhs(), changes)) ||
      failed(checkMergeSide(op, op.getRhs(), changes)))
    return failure();
  if (!handles.lookup(op.getResult())) {
    InFlightDiagnostic diag = emitRuleError(
        op, Rule::Merge, "takes halves that are not from the same split");
    diag.attachNote(op.getLhs().getLoc()) << "one is made here";
    diag.attachNote(op.getRhs().getLoc()) << "the other is made here";
    diag.attachNote() << "merge each 'dyn' half with its sibling";
    return diag;
  }
  checkDefined(op, op.getLhsValues(), op.getLhs());
  checkDefined(op, op.getRhsValues(), op.getRhs());
  setLive(op.getLhs(), false, op, changes);
  setLive(op.getRhs(), false, op, changes);
  setLive(op.getResult(), true, op, changes);
  restrictTo(op.getValues(), op.getResult());
  return success();
}

LogicalResult LivenessChecker::checkAllMerged(const Changes &changes) {
  for (auto [lanes, before] : changes) {
    SetState after = sets.lookup(lanes);
    if (!before.isLive || after.isLive)
      continue;
    InFlightDiagnostic diag =
        emitRuleError(after.changedBy, Rule::Linear,
                      isa<DivergeOp>(after.changedBy)
                          ? "makes halves that are never merged again"
                          : "takes in a half from outside its block, and never "
                            "gives it back");
    diag.attachNote(after.changedBy->getBlock()->back().getLoc())
        << "join them with 'warp.merge' before the block ends here";
    return diag;
  }
  for (auto [lanes, before] : changes)
    sets[lanes] = before;
  return success();
}

//===----------------------------------------------------------------------===//
// The walk
//===----------------------------------------------------------------------===//

LogicalResult LivenessChecker::checkOp(Operation *op, Changes &changes) {
  bool takesHandle = false;
  for (Value operand : op->getOperands()) {
    if (!isHandle(operand.getType()))
      continue;
    takesHandle = true;
    if (!handles.lookup(operand))
      return emitRuleError(op, Rule::Linear,
                           "uses a handle whose lanes cannot be followed");
  }
  if (auto diverge = dyn_cast<DivergeOp>(op))
    return checkDiverge(diverge, changes);
  if (auto merge = dyn_cast<MergeOp>(op))
    return checkMerge(merge, changes);
  if (auto on = dyn_cast<OnOp>(op)) {
    if (failed(checkWithinExecuting(on, on.getHandle())))
      return failure();
    restrictTo(on.getResults(), on.getHandle());
    llvm::SaveAndRestore setHandle(executing, Value(on.getHandle()));
    llvm::SaveAndRestore setRegion(innermostOn, on);
    return checkBlock(*on.getBody());
  }

  checkDefined(op, op->getOperands(), executing);
  if (Value handle = takesHandle ? getUsedHandle(op) : Value()) {
    hasFaults |=
        failed(checkExecuting(op, handle)) ||
        (op->hasTrait<BlockWide>() && failed(checkWholeWarp(op, handle)));
  } else if (isa<TileOp, EraseOp, RankOp, SizeOp>(op)) {
    Value viewed = op->getOperand(0);
    hasFaults |= failed(checkLive(op, viewed));
    if (isa<RankOp, SizeOp>(op) && isDynamicHandle(viewed.getType()))
      restrictTo(op->getResults(), viewed);
  }
  if (!op->getNumRegions() || op->hasTrait<OpTrait::IsIsolatedFromAbove>() ||
      isa<gpu::LaunchOp>(op))
    return success();
  for (Region &region : op->getRegions())
    for (Block &block : region)
      if (failed(checkBlock(block)))
        return failure();
  return success();
}

LogicalResult LivenessChecker::checkBlock(Block &block) {
  Changes changes;
  for (Operation &op : block)
    if (failed(checkOp(&op, changes)))
      return failure();
  return checkAllMerged(changes);
}

LogicalResult warp::checkLiveness(const Routine &routine,
                                  const HandleAnalysis &handles) {
  if (!routine.rootHandle)
    return success();
  return LivenessChecker(routine, handles).run();
}
