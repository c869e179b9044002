//===- ROCDLReductions.cpp - Reductions and scans by DPP ------------------===//
//
// LLVM folds a DPP move into the op that uses it if lanes without a source read
// zero, or the identity of an integer op. These sequences are shaped for that.
// Inline assembly could fold more, but LLVM inserts no wait states around it.
//
//===----------------------------------------------------------------------===//

#include "ROCDLReductions.h"

#include "Collectives.h"
#include "Payload.h"
#include "ROCDLMoves.h"

using namespace mlir;
using namespace mlir::warp;
using namespace mlir::warp::amd;

/// `moveByDpp` for values of any type.
static Values move(Emitter &emit, ValueRange values, unsigned control,
                   ValueRange old = {}, unsigned rows = allRows) {
  Values kept = old.empty() ? Values() : packWords(emit, old);
  return moveAsWords(emit, values, [&](ValueRange words) {
    return moveByDpp(emit, words, control, kept, rows);
  });
}

/// Sums each row, then gathers the rows in the last lane in tree order. The
/// other lanes combine values that mean nothing, so a region cannot be used.
static Values reduceWave(Emitter &emit, const Group &group,
                         const Combiner &combiner, Value value) {
  emit.use(SelectionRule::AmdReduceBroadcast);
  Values totals = emitReduceTree(emit, group, combiner, value, rowSize);
  for (unsigned control : {RowBroadcast15, RowBroadcast31})
    totals = combiner.combine(emit, move(emit, totals, control), totals);
  if (group.readers == Readers::Last)
    return totals;
  if (group.readers == Readers::First) {
    emit.use(SelectionRule::AmdReduceToFirstLane);
    return move(emit, totals, WaveRotateRight);
  }
  return emitReadLast(emit, group, totals);
}

/// A step that may meet a NaN is three instructions or more, else one. So NaNs
/// sit out, and a vote tells whether the result is one.
static Value reduceWithoutNaN(Emitter &emit, const Group &group,
                              const Combiner &combiner, Value value) {
  emit.use(SelectionRule::AmdReduceWithoutNaN);
  Type type = value.getType();
  Combiner numbers(*combiner.kind, arith::FastMathFlags::nnan);
  Value takesPart = isNumber(emit, value);
  Value offered = emit.select(takesPart, value, numbers.getAbsent(emit, type));
  Value best = emitReduce(emit, group, numbers, offered)[0];
  Value isValid = emit.target.vote(
      emit, group, combiner.spreadsNaN() ? VoteMode::All : VoteMode::Any,
      takesPart);
  // All ones are a NaN, and a constant that needs no register.
  return fromBits(emit, emit.select(isValid, getBits(emit, best), UINT64_MAX),
                  type);
}

/// Each lane's total from the start of its segment up to the lane `end`, or to
/// itself: the difference of two totals from the start of the run.
static Value subtractPrefixes(Emitter &emit, const Chip &chip,
                              const Group &segments, const Combiner &combiner,
                              Value value, Value end = {}) {
  emit.use(SelectionRule::AmdSegmentsByDifference);
  // An undefined value must not spoil the segments after its own.
  value = moveAsWords(emit, value, [&](ValueRange words) {
    return llvm::map_to_vector<4>(
        words, [&](Value word) { return emit.target.freeze(emit, word); });
  })[0];
  Value upTo = scan(emit, chip, segments.getRuns(), combiner, value)[0];
  Value before =
      emitReadFirst(emit, segments, combiner.uncombine(emit, upTo, value))[0];
  if (end)
    upTo = emitRead(emit, segments, upTo, {end, segments.span})[0];
  return combiner.uncombine(emit, upTo, before);
}

Values amd::reduce(Emitter &emit, const Chip &chip, const Group &group,
                   const Combiner &combiner, Value value) {
  if (group.first && combiner.isInvertible(value.getType()))
    return {subtractPrefixes(emit, chip, group, combiner, value, group.last)};
  if (!group.isRun())
    return {};
  if (combiner.isFloatExtreme() && !combiner.assumesNoNaN() &&
      isa<FloatType>(value.getType()) && group.span >= rowSize)
    return {reduceWithoutNaN(emit, group, combiner, value)};
  if (chip.has(Chip::WaveDpp) && group.span == emit.width)
    return reduceWave(emit, group, combiner, value);
  return {};
}

namespace {
/// Scans each row, then hands the total of each run of rows to the next one.
class Scanner {
public:
  Scanner(Emitter &emit, const Group &group, const Combiner &combiner,
          ValueRange values)
      : totals(values), emit(emit), group(group), combiner(combiner),
        // DPP can leave out a lane by its place in the wave, but no other.
        isMasked(combiner.kind && group.span >= rowSize && !group.first),
        // LLVM knows no identity of floats, so moving one in would not fold.
        hasIdentity(isMasked && !values[0].getType().isFloat()) {}

  void addWithinRow(unsigned distance);
  void addRowsByBroadcast(unsigned size);
  void addRowsBySwap(unsigned size);

  Values totals;

private:
  void addLowerRows(ValueRange lower, unsigned size);
  static unsigned getUpperRows(unsigned size) {
    return size == rowSize ? 0b1010 : 0b1100;
  }
  /// Combines with what a DPP move brings, where it brings something.
  void addMoved(ValueRange source, unsigned control, unsigned rows);

  Emitter &emit;
  const Group &group;
  const Combiner &combiner;
  bool isMasked, hasIdentity;
};
} // namespace

void Scanner::addMoved(ValueRange source, unsigned control, unsigned rows) {
  emit.use(SelectionRule::AmdScanNeutral);
  Value neutral = combiner.getNeutral(emit, totals[0]);
  totals = combiner.combine(emit, move(emit, source, control, neutral, rows),
                            totals);
}

void Scanner::addWithinRow(unsigned distance) {
  if (hasIdentity)
    return addMoved(totals, RowShiftRight + distance, allRows);
  if (isMasked) {
    // The lower lane combines, and sends the result to the lane that wants it.
    emit.use(SelectionRule::AmdScanShiftBack);
    Values higher = move(emit, totals, RowShiftLeft + distance);
    totals = move(emit, combiner.combine(emit, totals, higher),
                  RowShiftRight + distance, totals);
    return;
  }
  emit.use(SelectionRule::AmdScanGuarded);
  Value room = emit.tilePosition(std::min(group.span, rowSize));
  if (group.first)
    room = emit.min(room, emitRank(emit, group));
  Values lower = move(emit, totals, RowShiftRight + distance);
  totals = combiner.prependIf(emit, emit.uge(room, distance), lower, totals);
}

/// `lower` has the total of the run of `size` lanes below, in the upper runs.
void Scanner::addLowerRows(ValueRange lower, unsigned size) {
  if (isMasked) {
    totals = move(emit, combiner.combine(emit, lower, totals), KeepLanes,
                  totals, getUpperRows(size));
    return;
  }
  Value continues = emit.isInUpperRun(size);
  if (group.first)
    continues =
        emit.bitAnd(continues, emit.ult(group.first, emit.tileStart(size)));
  totals = combiner.prependIf(emit, continues, lower, totals);
}

void Scanner::addRowsByBroadcast(unsigned size) {
  emit.use(SelectionRule::AmdScanBroadcast);
  unsigned control = size == rowSize ? RowBroadcast15 : RowBroadcast31;
  if (hasIdentity)
    return addMoved(totals, control, getUpperRows(size));
  addLowerRows(move(emit, totals, control), size);
}

void Scanner::addRowsBySwap(unsigned size) {
  emit.use(SelectionRule::AmdScanSwapRows);
  Values lower = moveAsWords(emit, totals, [&](ValueRange words) {
    return size == rowSize ? swapRows(emit, words, /*selectors=*/UINT64_MAX)
                           : readLane(emit, words, emit.i32(size - 1));
  });
  if (hasIdentity)
    return addMoved(lower, KeepLanes, getUpperRows(size));
  addLowerRows(lower, size);
}

Values amd::scan(Emitter &emit, const Chip &chip, const Group &group,
                 const Combiner &combiner, ValueRange values) {
  if (group.first && combiner.isInvertible(values[0].getType()))
    return {subtractPrefixes(emit, chip, group, combiner, values[0])};
  Scanner scanner(emit, group, combiner, values);
  for (unsigned size = 1; size < group.span; size *= 2) {
    if (size < rowSize)
      scanner.addWithinRow(size);
    else if (chip.has(Chip::WaveDpp))
      scanner.addRowsByBroadcast(size);
    else
      scanner.addRowsBySwap(size);
  }
  return scanner.totals;
}
