//===- ROCDLTarget.cpp - Collectives on AMD chips -------------------------===//
//
// There are no member masks: an instruction sees every running lane, whatever
// its group. So each result is cut down to the group.
//
//===----------------------------------------------------------------------===//

#include "Collectives.h"
#include "Payload.h"
#include "ROCDLMoves.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::warp;
using namespace mlir::warp::amd;

namespace {
class ROCDLTarget : public LaneTarget {
public:
  ROCDLTarget(const Chip &chip, unsigned width)
      : LaneTarget(width, width), chip(chip) {}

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

  /// Sums each row, then gathers the rows in the last lane in tree order. The
  /// other lanes combine values that mean nothing, so a region cannot be used.
  Values reduce(Emitter &emit, const Group &group, const Combiner &combiner,
                ValueRange values) const override {
    if (!combiner.kind || !chip.has(Chip::WaveDpp) || group.span != width ||
        !group.isRun())
      return {};
    emit.use(SelectionRule::AmdReduceBroadcast);
    Values totals = emitReduceTree(emit, group, combiner, values, rowSize);
    for (unsigned control : {RowBroadcast15, RowBroadcast31}) {
      Values lower = moveAsWords(emit, totals, [&](ValueRange words) {
        return moveByDpp(emit, words, control);
      });
      totals = combiner.combine(emit, lower, totals);
    }
    return moveAsWords(emit, totals, [&](ValueRange words) {
      return readLane(emit, words, emit.i32(width - 1));
    });
  }

  /// Scans each row, then hands the total of each run of rows to the next one.
  Values scanRun(Emitter &emit, const Group &group, const Combiner &combiner,
                 ValueRange values) const override {
    Values totals = values;
    auto prependByDpp = [&](unsigned control, unsigned rows, Value hasSource) {
      // A lane without a source can take a neutral value in place of a select,
      // unless rows hold several groups.
      bool takesNeutral = combiner.kind && group.span >= rowSize;
      emit.use(takesNeutral ? SelectionRule::AmdScanNeutral
                            : SelectionRule::AmdScanGuarded);
      Values old;
      if (takesNeutral)
        old = packWords(emit, combiner.getNeutral(emit, totals[0]));
      Values lower = moveAsWords(emit, totals, [&](ValueRange words) {
        return moveByDpp(emit, words, control, old, rows);
      });
      totals = takesNeutral
                   ? combiner.combine(emit, lower, totals)
                   : combiner.prependIf(emit, hasSource, lower, totals);
    };

    unsigned rowSpan = std::min(group.span, rowSize);
    for (unsigned distance = 1; distance < rowSpan; distance *= 2)
      prependByDpp(RowShiftRight + distance, allRows,
                   emit.uge(emit.tilePosition(rowSpan), distance));

    for (unsigned size = rowSize; size < group.span; size *= 2) {
      Value isUpper = emit.ne(emit.bitAnd(emit.lane(), size), 0);
      bool isRowPair = size == rowSize;
      if (chip.has(Chip::WaveDpp)) {
        emit.use(SelectionRule::AmdScanBroadcast);
        prependByDpp(isRowPair ? RowBroadcast15 : RowBroadcast31,
                     isRowPair ? 0b1010 : 0b1100, isUpper);
        continue;
      }
      emit.use(SelectionRule::AmdScanSwapRows);
      Values lower = moveAsWords(emit, totals, [&](ValueRange words) {
        return isRowPair ? swapRows(emit, words, /*selectors=*/UINT64_MAX)
                         : readLane(emit, words, emit.i32(size - 1));
      });
      totals = combiner.prependIf(emit, isUpper, lower, totals);
    }
    return totals;
  }

private:
  Chip chip;
};
} // namespace

std::unique_ptr<LaneTarget> warp::createROCDLTarget(const Chip &chip,
                                                    unsigned width) {
  return std::make_unique<ROCDLTarget>(chip, width);
}
