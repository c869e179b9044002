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

using namespace mlir;
using namespace mlir::warp;

/// The members of the run of `size` lanes next to this lane's own.
static Value getNeighbors(Emitter &emit, const Group &group, unsigned size) {
  Value start = emit.bitXor(emit.tileStart(size), size);
  return emit.bitAnd(emit.shl(emit.mask(lowLanes(size)), start), group.lanes);
}

/// Reads the last of `neighbors`; undefined if there are none.
static Values readNeighbor(Emitter &emit, const Group &group, ValueRange values,
                           Value neighbors, unsigned size) {
  return emitRead(emit, group, values,
                  size == 1 ? Source::ofPattern(emit, ShuffleMode::Xor,
                                                emit.i32(1), emit.width)
                            : Source{emit.highestLane(neighbors), 2 * size});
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

Group warp::emitSegments(Emitter &emit, const Group &group, Value heads) {
  emit.use(SelectionRule::Segments);
  Value starts = emit.target.ballot(emit, group, heads);
  // Each run starts with a head, so no segment leaves its run.
  starts = emit.bitOr(starts, lowLanes(emit.width) / lowLanes(group.span));
  Value above = emit.shl(emit.mask(-2), emit.lane());
  Value first = emit.highestLane(emit.bitAnd(starts, emit.bitNot(above)));
  Value later = emit.bitAnd(starts, above);
  Value beforeNext = emit.bitAnd(emit.sub(later, 1), emit.bitNot(later));
  Value segment = emit.bitAnd(beforeNext, emit.bitNot(emit.lanesBelow(first)));
  Group segments = group.restrictedTo(emit.bitAnd(segment, group.lanes));
  if (group.isRun() && emit.target.optimizes) {
    segments.first = first;
    segments.last = emit.highestLane(beforeNext);
  }
  return segments;
}

Values warp::emitReduceTree(Emitter &emit, const Group &group,
                            const Combiner &combiner, ValueRange values,
                            unsigned size) {
  Values totals = values;
  for (unsigned step = 1; step < size; step *= 2) {
    if (hasNoNeighbors(group, step))
      continue;
    Value isUpper = emit.isInUpperRun(step);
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
    Values other = readNeighbor(emit, group, totals, neighbors, step);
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
  Values totals;
  if (emit.target.optimizes && combiner.kind) {
    if (isa<VectorType>(values[0].getType()))
      totals = emitVectorReduce(emit, group, combiner, values[0]);
    if (totals.empty())
      totals = emit.target.reduce(emit, group, combiner, values);
    if (totals.empty() && group.first &&
        combiner.mayReorder(values[0].getType())) {
      emit.use(SelectionRule::ReduceSegmentsByScan);
      totals = emitReadLast(emit, group,
                            emitInclusiveScan(emit, group, combiner, values));
    }
  }
  return totals.empty()
             ? emitReduceTree(emit, group, combiner, values, group.span)
             : totals;
}

Values warp::emitInclusiveScan(Emitter &emit, const Group &group,
                               const Combiner &combiner, ValueRange values) {
  if (emit.target.optimizes && (group.isRun() || group.first))
    if (Values totals = emit.target.scanRun(emit, group, combiner, values);
        !totals.empty())
      return totals;

  Values totals = values;
  for (unsigned step = 1; step < group.span; step *= 2) {
    if (hasNoNeighbors(group, step))
      continue;
    emit.use(SelectionRule::ScanSubsetTree);
    Value neighbors = getNeighbors(emit, group, step);
    Values lower = readNeighbor(emit, group, totals, neighbors, step);
    Value isUpper = emit.isInUpperRun(step);
    totals = combiner.prependIf(
        emit, emit.bitAnd(isUpper, emit.ne(neighbors, 0)), lower, totals);
  }
  return totals;
}

Values warp::emitExclusive(Emitter &emit, const Combiner &combiner,
                           const ScanStep &step, ValueRange init) {
  if (combiner.isInvertible(step.own[0].getType())) {
    emit.use(SelectionRule::ExclusiveByInverse);
    Value prefix = combiner.uncombine(emit, step.inclusive[0], step.own[0]);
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

Values warp::emitScan(Emitter &emit, const Group &whole, ScanOp op,
                      ValueRange values) {
  Group group =
      op.getHeads() ? emitSegments(emit, whole, op.getHeads()) : whole;
  Combiner combiner(op);
  Values inclusive = emitInclusiveScan(emit, group, combiner, values);
  Values results = inclusive;
  if (op.getMode() == ScanMode::Exclusive) {
    auto readPrevious = [&] {
      return emitReadPrevious(emit, whole, inclusive);
    };
    Value hasPrevious = emit.ne(emitRank(emit, group), 0);
    results = emitExclusive(emit, combiner,
                            {values, inclusive, hasPrevious, readPrevious},
                            op.getInit());
  }
  if (op.getWithTotal())
    results.append(emitReadLast(emit, group, inclusive));
  return results;
}
