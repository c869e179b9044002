//===- Shuffles.cpp - Collectives that read one other lane ----------------===//

#include "Collectives.h"
#include "Payload.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::warp;

Values warp::emitRead(Emitter &emit, const Group &group, ValueRange values,
                      const Source &source) {
  bool staysPut = source.mode && source.mode != ShuffleMode::Index &&
                  matchPattern(source.offset, m_Zero());
  if (source.reach == 1 || staysPut)
    return values;
  return moveAsWords(emit, values, [&](ValueRange words) {
    return emit.target.read(emit, group, words, source);
  });
}

Value warp::emitShuffle(Emitter &emit, const Group &group, ShuffleOp op,
                        bool hasUniformOffset) {
  ShuffleMode mode = op.getMode();
  unsigned size = group.positions;
  Value offset = op.getOffset();
  // Instructions read only the low bits of an offset, so `up` and `down` by a
  // large one must be told apart here.
  bool wraps = mode != ShuffleMode::Up && mode != ShuffleMode::Down;
  Value smallOffset = wraps ? emit.bitAnd(offset, size - 1)
                            : emit.select(emit.ult(offset, size), offset, 0);
  Source source = Source::ofPattern(emit, mode, smallOffset, size);
  source.isUniform =
      hasUniformOffset && mode == ShuffleMode::Index && size == emit.width;
  Value moved = emitRead(emit, group, op.getValue(), source)[0];
  if (!op.getFallback())
    return moved;

  emit.use(SelectionRule::ShuffleFallback);
  Value isPresent = group.isRun() && group.span == size
                        ? emit.boolean(true)
                        : emit.hasLane(group.lanes, source.lane);
  if (!wraps) {
    Value position = emit.tilePosition(size);
    Value room =
        mode == ShuffleMode::Up ? position : emit.bitXor(position, size - 1);
    isPresent = emit.bitAnd(isPresent, emit.uge(room, offset));
  }
  return emit.select(isPresent, moved, op.getFallback());
}

static Values readEnd(Emitter &emit, const Group &group, ValueRange values,
                      bool isLast) {
  if (group.isRun() && !group.isSingle()) {
    emit.use(SelectionRule::BroadcastRun);
    Value position = emit.i32(isLast ? group.span - 1 : 0);
    return emitRead(
        emit, group, values,
        Source::ofPattern(emit, ShuffleMode::Index, position, group.span));
  }
  emit.use(SelectionRule::BroadcastSubset);
  Source source{isLast ? group.last : group.first, group.span};
  if (!source.lane)
    source.lane =
        isLast ? emit.highestLane(group.lanes) : emit.lowestLane(group.lanes);
  source.isUniform = group.isAlone;
  return emitRead(emit, group, values, source);
}

Values warp::emitReadFirst(Emitter &emit, const Group &group,
                           ValueRange values) {
  return readEnd(emit, group, values, /*isLast=*/false);
}

Values warp::emitReadLast(Emitter &emit, const Group &group,
                          ValueRange values) {
  return readEnd(emit, group, values, /*isLast=*/true);
}

Values warp::emitReadPrevious(Emitter &emit, const Group &group,
                              ValueRange values) {
  if (group.isRun())
    return emitRead(
        emit, group, values,
        Source::ofPattern(emit, ShuffleMode::Up, emit.i32(1), group.span));
  Value below = emit.bitAnd(emit.lanesBelow(emit.lane()), group.lanes);
  return emitRead(emit, group, values, {emit.highestLane(below), group.span});
}

Value warp::emitRank(Emitter &emit, const Group &group) {
  if (group.isRun())
    return emit.tilePosition(group.span);
  return group.first ? emit.sub(emit.lane(), group.first)
                     : emit.target.countBelow(emit, group.lanes);
}

Value warp::areEqual(Emitter &emit, ValueRange lhs, ValueRange rhs) {
  Value equal = emit.boolean(true);
  for (auto [left, right] : llvm::zip_equal(lhs, rhs))
    equal = emit.bitAnd(emit.eq(left, right), equal);
  return equal;
}
