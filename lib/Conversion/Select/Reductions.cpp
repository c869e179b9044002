//===- Reductions.cpp - Reductions and scans on any group -----------------===//
//
// Both work up a binary tree over lane numbers. Before the step for `size`,
// each member holds the result within its own aligned run of `size` lanes. The
// step needs one value from the neighbouring run, and a member there has it, so
// absent lanes are never needed and no step loops.
//
//===----------------------------------------------------------------------===//

#include "Collectives.h"
#include "Payload.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::warp;

/// The members of the run of `size` lanes next to this lane's own.
static Value getNeighbors(Emitter &emit, const Group &group, unsigned size) {
  Value start = emit.bitXor(emit.tileStart(size), size);
  return emit.bitAnd(emit.shl(emit.mask(lowLanes(size)), start), group.lanes);
}

static bool hasNoNeighbors(const Group &group, unsigned size) {
  return llvm::none_of(group.getMembers(), [&](unsigned lane) {
    return group.bound & tileLanes(lane ^ size, size);
  });
}

/// Whether flipping the bit `size` of a member always gives a member.
static bool hasPartners(const Group &group, unsigned size) {
  return group.isExact && llvm::all_of(group.getMembers(), [&](unsigned lane) {
           return group.bound >> (lane ^ size) & 1;
         });
}

static Value isInUpperRun(Emitter &emit, unsigned size) {
  return emit.ne(emit.bitAnd(emit.lane(), size), 0);
}

Group warp::emitSegments(Emitter &emit, const Group &group, Value heads) {
  emit.use(SelectionRule::Segments);
  Value starts = emit.target.ballot(emit, group, heads);
  Value upToHere = emit.sub(emit.shl(emit.mask(2), emit.lane()), 1);
  // Lane 0 stands in for the first head, as no member is below it.
  Value first = emit.highestLane(emit.bitOr(emit.bitAnd(starts, upToHere), 1));
  Value later = emit.bitAnd(starts, emit.bitNot(upToHere));
  Value belowLater = emit.sub(later, 1);
  Value beforeNext = emit.bitAnd(belowLater, emit.bitNot(later));
  Value segment = emit.bitAnd(beforeNext, emit.bitNot(emit.lanesBelow(first)));
  return group.restrictedTo(emit.bitAnd(segment, group.lanes));
}

Values warp::emitReduceTree(Emitter &emit, const Group &group,
                            const Combiner &combiner, ValueRange values,
                            unsigned size) {
  Values totals = values;
  for (unsigned step = 1; step < size; step *= 2) {
    if (hasNoNeighbors(group, step))
      continue;
    Value isUpper = isInUpperRun(emit, step);
    if (hasPartners(group, step)) {
      emit.use(SelectionRule::ReduceButterfly);
      Values other = moveAsWords(emit, totals, [&](ValueRange words) {
        // Only in a whole run may the target pick any lane it likes.
        return group.isRun()
                   ? emit.target.readNeighborRun(emit, group, words, step)
                   : emit.target.LaneTarget::readNeighborRun(emit, group, words,
                                                             step);
      });
      totals = combiner.combineUnordered(emit, totals, other, isUpper);
      continue;
    }
    emit.use(SelectionRule::ReduceSubsetTree);
    Value neighbors = getNeighbors(emit, group, step);
    Values other =
        emitRead(emit, group, totals, {emit.highestLane(neighbors), 2 * step});
    totals = combiner.onlyIf(emit, emit.ne(neighbors, 0), totals, [&] {
      return combiner.combineUnordered(emit, totals, other, isUpper);
    });
  }
  return totals;
}

Values warp::emitReduce(Emitter &emit, const Group &group,
                        const Combiner &combiner, ValueRange values) {
  if (group.span == 1)
    return values;
  bool isAnd = combiner.kind == CombiningKind::And;
  if (values[0].getType().isInteger(1) &&
      (isAnd || combiner.kind == CombiningKind::Or)) {
    emit.use(SelectionRule::ReduceByVote);
    return {emit.target.vote(emit, group, isAnd ? VoteMode::All : VoteMode::Any,
                             values[0])};
  }
  Values totals = emit.target.reduce(emit, group, combiner, values);
  return totals.empty()
             ? emitReduceTree(emit, group, combiner, values, group.span)
             : totals;
}

Values warp::emitInclusiveScan(Emitter &emit, const Group &group,
                               const Combiner &combiner, ValueRange values) {
  if (group.isRun())
    if (Values totals = emit.target.scanRun(emit, group, combiner, values);
        !totals.empty())
      return totals;

  Values totals = values;
  for (unsigned step = 1; step < group.span; step *= 2) {
    if (hasNoNeighbors(group, step))
      continue;
    emit.use(SelectionRule::ScanSubsetTree);
    Value neighbors = getNeighbors(emit, group, step);
    Values lower =
        emitRead(emit, group, totals, {emit.highestLane(neighbors), 2 * step});
    Value isUpper = isInUpperRun(emit, step);
    totals = combiner.prependIf(
        emit, emit.bitAnd(isUpper, emit.ne(neighbors, 0)), lower, totals);
  }
  return totals;
}

Values warp::emitExclusive(Emitter &emit, const Combiner &combiner,
                           const ScanStep &step, ValueRange init) {
  bool isSum = combiner.kind == CombiningKind::Add;
  if ((isSum || combiner.kind == CombiningKind::Xor) &&
      getElementTypeOrSelf(step.own[0]).isIntOrIndex()) {
    emit.use(SelectionRule::ExclusiveByInverse);
    Value prefix = isSum ? emit.sub(step.inclusive[0], step.own[0])
                         : emit.bitXor(step.inclusive[0], step.own[0]);
    return init.empty() ? Values{prefix} : combiner.combine(emit, init, prefix);
  }
  emit.use(SelectionRule::ExclusiveByShift);
  Values previous = step.readPrevious();
  if (init.empty())
    return {emit.select(step.hasPrevious, previous[0],
                        combiner.getScanIdentity(emit, previous[0].getType()))};
  return combiner.onlyIf(emit, step.hasPrevious, init, [&] {
    return combiner.combine(emit, init, previous);
  });
}

Values warp::emitScan(Emitter &emit, const Group &whole, ScanOp op) {
  Group group =
      op.getHeads() ? emitSegments(emit, whole, op.getHeads()) : whole;
  Combiner combiner(op);
  Values inclusive = emitInclusiveScan(emit, group, combiner, op.getValues());
  Values results = inclusive;
  if (op.getMode() == ScanMode::Exclusive) {
    auto readPrevious = [&] {
      return emitReadPrevious(emit, whole, inclusive);
    };
    Value hasPrevious = emit.ne(emitRank(emit, group), 0);
    results = emitExclusive(
        emit, combiner, {op.getValues(), inclusive, hasPrevious, readPrevious},
        op.getInit());
  }
  if (op.getWithTotal())
    results.append(emitReadLast(emit, group, inclusive));
  return results;
}
