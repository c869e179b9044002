//===- ROCDLTarget.cpp - Collectives on AMD chips -------------------------===//
//
// There are no member masks: an instruction sees every running lane, whatever
// its group. So each result is cut down to the group.
//
//===----------------------------------------------------------------------===//

#include "Collectives.h"
#include "Payload.h"
#include "ROCDLMoves.h"
#include "ROCDLReductions.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"

using namespace mlir;
using namespace mlir::warp;
using namespace mlir::warp::amd;

namespace {
class ROCDLTarget : public LaneTarget {
public:
  ROCDLTarget(const Chip &chip, unsigned width, bool optimizes)
      : LaneTarget(width, width, optimizes), chip(chip) {}

  Values read(Emitter &emit, const Group &group, ValueRange words,
              const Source &source) const override {
    return amd::read(emit, chip, group, words, source);
  }

  /// Every chip mirrors 8 or 16 lanes by DPP, but not all can flip one bit.
  Values readNeighborRun(Emitter &emit, const Group &group, ValueRange words,
                         unsigned size) const override {
    // Selectors of all ones are an inline constant; others need a register.
    if (size == rowSize && chip.has(Chip::RowXor)) {
      emit.use(SelectionRule::AmdSwapRows);
      return swapRows(emit, words, /*selectors=*/UINT64_MAX);
    }
    unsigned flip = size == 4 || size == 8 ? 2 * size - 1 : size;
    return read(
        emit, group, words,
        Source::ofPattern(emit, ShuffleMode::Xor, emit.i32(flip), width));
  }

  Value ballot(Emitter &emit, const Group &group,
               Value predicate) const override {
    return emit.bitAnd(ballotRunning(emit, predicate), group.lanes);
  }

  /// There is no instruction for this: it takes one round per distinct value.
  Value match(Emitter &emit, const Group &group,
              ValueRange words) const override {
    emit.use(SelectionRule::AmdMatch);
    auto serveEquals = [&](Value leader, ValueRange found) -> LeaderStep {
      Value isEqual = areEqual(emit, words, readLane(emit, words, leader));
      Value equals = ballotRunning(emit, isEqual);
      return {isEqual, emit.selectEach(isEqual, equals, found)};
    };
    Value running = ballotRunning(emit, emit.boolean(true));
    Value equals = visitLeaders(emit, running, emit.mask(0), serveEquals)[0];
    return emit.bitAnd(equals, group.lanes);
  }

  /// A wave runs in lockstep, so this only keeps LLVM from reordering memory.
  LogicalResult sync(Emitter &emit, const Group &) const override {
    emit.use(SelectionRule::AmdSync);
    LLVM::FenceOp::create(emit, LLVM::AtomicOrdering::release, "wavefront");
    LLVM::CallIntrinsicOp::create(
        emit, emit.getStringAttr("llvm.amdgcn.wave.barrier"), ValueRange());
    LLVM::FenceOp::create(emit, LLVM::AtomicOrdering::acquire, "wavefront");
    return success();
  }

  Value lowestLane(Emitter &emit, Value mask) const override {
    return emit.resize(
        LLVM::CountTrailingZerosOp::create(emit, mask, /*is_zero_poison=*/true),
        emit.getI32Type());
  }

  Value highestLane(Emitter &emit, Value mask) const override {
    Value zeros = emit.resize(
        LLVM::CountLeadingZerosOp::create(emit, mask, /*is_zero_poison=*/true),
        emit.getI32Type());
    return emit.bitXor(zeros, width - 1);
  }

  Value countBelow(Emitter &emit, Value mask) const override {
    Type word = emit.getI32Type();
    Values halves = packWords(emit, mask);
    Value count = ROCDL::MbcntLoOp::create(emit, word, halves[0], emit.i32(0),
                                           nullptr, nullptr);
    if (halves.size() == 1)
      return count;
    return ROCDL::MbcntHiOp::create(emit, word, halves[1], count, nullptr,
                                    nullptr);
  }

  bool hasMedian() const override { return optimizes; }

  Values readLowerRun(Emitter &emit, const Group &group, ValueRange words,
                      unsigned size) const override {
    return moveByDpp(emit, words, RowShiftRight + size);
  }

  /// Within a row, a plain step is one instruction. Without `row_xmask`, only
  /// the lanes of a quad can trade values by DPP.
  unsigned countTransposed(const Group &group, const Combiner &, Type,
                           unsigned count) const override {
    if (group.span <= rowSize || count < 4)
      return 1;
    return chip.has(Chip::RowXor) ? std::min(count, maxTransposed) : 4;
  }

  Values reduce(Emitter &emit, const Group &group, const Combiner &combiner,
                ValueRange values) const override {
    return amd::reduce(emit, chip, group, combiner, values[0]);
  }

  /// `match` takes one round per label anyway. A round that reduces on the
  /// whole wave at once saves a tree of dependent `ds_bpermute`s after it.
  Values reduceByLabel(Emitter &emit, const Group &warp, ValueRange labels,
                       const Combiner &combiner,
                       ValueRange values) const override {
    emit.use(SelectionRule::AmdReduceByLabel);
    Value absent = combiner.getAbsent(emit, values[0].getType());
    auto reduceEquals = [&](Value leader, ValueRange current) -> LeaderStep {
      Value isEqual = areEqual(emit, labels, readLane(emit, labels, leader));
      Values totals = emitReduce(emit, warp, combiner,
                                 emit.select(isEqual, current[0], absent));
      return {isEqual, emit.selectEach(isEqual, totals, current)};
    };
    return visitLeaders(emit, warp.lanes, values, reduceEquals);
  }

  Values scanRun(Emitter &emit, const Group &group, const Combiner &combiner,
                 ValueRange values) const override {
    return amd::scan(emit, chip, group, combiner, values);
  }

private:
  Chip chip;
};
} // namespace

std::unique_ptr<LaneTarget>
warp::createROCDLTarget(const Chip &chip, unsigned width, bool optimizes) {
  return std::make_unique<ROCDLTarget>(chip, width, optimizes);
}
