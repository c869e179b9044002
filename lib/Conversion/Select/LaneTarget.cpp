//===- LaneTarget.cpp - What targets have in common -----------------------===//

#include "LaneTarget.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::warp;

static Value findSourceLane(Emitter &emit, ShuffleMode mode, Value offset,
                            unsigned reach) {
  Value lane = emit.lane();
  Value position = emit.tilePosition(reach);
  switch (mode) {
  case ShuffleMode::Xor:
    return emit.bitXor(lane, offset);
  case ShuffleMode::Up: {
    Value isInside = emit.uge(position, offset);
    return emit.select(isInside, emit.sub(lane, offset), lane);
  }
  case ShuffleMode::Down: {
    if (matchPattern(offset, m_One()) && reach == emit.width)
      return emit.add(emit.min(lane, reach - 2), 1);
    Value isInside = emit.ult(emit.add(position, offset), reach);
    return emit.select(isInside, emit.add(lane, offset), lane);
  }
  case ShuffleMode::Index:
    return emit.bitOr(emit.tileStart(reach), offset);
  case ShuffleMode::Rotate: {
    Value rotated = emit.bitAnd(emit.add(lane, offset), reach - 1);
    return emit.bitOr(emit.tileStart(reach), rotated);
  }
  }
  llvm_unreachable("unknown shuffle mode");
}

Source Source::ofPattern(Emitter &emit, ShuffleMode mode, Value offset,
                         unsigned reach) {
  return {findSourceLane(emit, mode, offset, reach), reach, mode, offset};
}

void LaneTarget::require(Emitter &emit, Value condition) const {
  emit.guard(emit.bitNot(condition), [&] {
    LLVM::Trap::create(emit);
    return Values();
  });
}

Value LaneTarget::freeze(Emitter &emit, Value bits) const {
  return LLVM::FreezeOp::create(emit, bits);
}

Value LaneTarget::vote(Emitter &emit, const Group &group, VoteMode mode,
                       Value predicate) const {
  emit.use(SelectionRule::VoteByBallot);
  if (mode == VoteMode::Any)
    return emit.ne(ballot(emit, group, predicate), 0);
  return emit.eq(ballot(emit, group, emit.bitNot(predicate)), 0);
}

Value LaneTarget::lowestLane(Emitter &emit, Value mask) const {
  return emit.resize(math::CountTrailingZerosOp::create(emit, mask),
                     emit.getI32Type());
}

Value LaneTarget::highestLane(Emitter &emit, Value mask) const {
  Value zeros = emit.resize(math::CountLeadingZerosOp::create(emit, mask),
                            emit.getI32Type());
  return emit.sub(emit.i32(maskBits - 1), zeros);
}

Value LaneTarget::firstLane(Emitter &emit, Value mask) const {
  Value isFilled = emit.ne(mask, 0);
  return emit.select(isFilled, emit.lowestLane(mask), UINT64_MAX);
}

Value LaneTarget::countBelow(Emitter &emit, Value mask) const {
  return emit.countLanes(emit.bitAnd(emit.lanesBelow(emit.lane()), mask));
}

Values LaneTarget::readLowerRun(Emitter &emit, const Group &group,
                                ValueRange words, unsigned size) const {
  return LaneTarget::readNeighborRun(emit, group, words, size);
}

Values LaneTarget::readNeighborRun(Emitter &emit, const Group &group,
                                   ValueRange words, unsigned size) const {
  return read(emit, group, words,
              Source::ofPattern(emit, ShuffleMode::Xor, emit.i32(size), width));
}
