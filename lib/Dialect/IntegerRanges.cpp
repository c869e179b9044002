//===- IntegerRanges.cpp - Bounds for upstream's range analysis -----------===//
//
// The range of a value covers every thread, so it still holds after the value
// has moved to another lane.
//
//===----------------------------------------------------------------------===//

#include "mlir/IR/TypeUtilities.h"
#include "warp/Dialect/WarpOps.h"

using namespace mlir;
using namespace mlir::warp;

using Ranges = ArrayRef<IntegerValueRange>;

static void setUnknown(ValueRange results, SetIntLatticeFn setRange) {
  for (Value result : results)
    setRange(result, IntegerValueRange::getMaxRange(result));
}

static void setBetween(Value result, int min, int max,
                       SetIntLatticeFn setRange) {
  auto i32 = [](int number) { return APInt(32, number, /*isSigned=*/true); };
  setRange(result, ConstantIntRanges::fromSigned(i32(min), i32(max)));
}

/// Says that `result` is, in each lane, some lane's value of one of `sources`.
static void setOneOf(Value result, Ranges sources, SetIntLatticeFn setRange) {
  if (!getElementTypeOrSelf(result).isIntOrIndex())
    return setUnknown(result, setRange);
  IntegerValueRange range;
  for (const IntegerValueRange &source : sources) {
    // The analysis comes back once it knows more.
    if (source.isUninitialized())
      return;
    range = IntegerValueRange::join(range, source);
  }
  setRange(result, range);
}

//===----------------------------------------------------------------------===//
// Counts and positions
//===----------------------------------------------------------------------===//

/// The most lanes that a group of `handle` has at any width.
static int getLargestGroup(Value handle) {
  Type type = handle.getType();
  if (std::optional<LaneSet> set = getStaticSet(type))
    return llvm::popcount(set->getBits());
  return static_cast<int>(
      getPositionCount(type, getClaimedWidths(getPinnedWidth(type)).back()));
}

void RankOp::inferResultRangesFromOptional(Ranges, SetIntLatticeFn setRange) {
  // A lane outside a static set may ask too, and be above all of its lanes.
  Type type = getHandle().getType();
  bool hasOutsiders = getStaticSet(type) && !hasEveryPosition(type);
  setBetween(getResult(), 0,
             getLargestGroup(getHandle()) - (hasOutsiders ? 0 : 1), setRange);
}

void SizeOp::inferResultRangesFromOptional(Ranges, SetIntLatticeFn setRange) {
  // On a narrow simulated warp, a named set may be empty.
  Type type = getHandle().getType();
  bool mayBeEmpty = getStaticSet(type) && !hasEveryPosition(type);
  setBetween(getResult(), mayBeEmpty ? 0 : 1, getLargestGroup(getHandle()),
             setRange);
}

void MaskCountOp::inferResultRangesFromOptional(Ranges,
                                                SetIntLatticeFn setRange) {
  setBetween(getResult(), 0, maxWarpWidth, setRange);
}

void MaskCountBelowOp::inferResultRangesFromOptional(Ranges operands,
                                                     SetIntLatticeFn setRange) {
  const IntegerValueRange &position = operands[1];
  if (position.isUninitialized())
    return;
  uint64_t most = position.getValue().umax().getLimitedValue(maxWarpWidth);
  setBetween(getResult(), 0, static_cast<int>(most), setRange);
}

void MaskFirstOp::inferResultRangesFromOptional(Ranges,
                                                SetIntLatticeFn setRange) {
  setBetween(getResult(), -1, maxWarpWidth - 1, setRange);
}

//===----------------------------------------------------------------------===//
// Values that change lanes
//===----------------------------------------------------------------------===//

void ShuffleOp::inferResultRangesFromOptional(Ranges operands,
                                              SetIntLatticeFn setRange) {
  const IntegerValueRange &value = operands[1];
  setOneOf(getResult(), {value, getFallback() ? operands.back() : value},
           setRange);
}

void BroadcastOp::inferResultRangesFromOptional(Ranges operands,
                                                SetIntLatticeFn setRange) {
  setOneOf(getResult(), operands[1], setRange);
}

void BlockBroadcastOp::inferResultRangesFromOptional(Ranges operands,
                                                     SetIntLatticeFn setRange) {
  setOneOf(getResult(), operands[1], setRange);
}

void AssumeUniformOp::inferResultRangesFromOptional(Ranges operands,
                                                    SetIntLatticeFn setRange) {
  setOneOf(getResult(), operands[1], setRange);
}

void SortOp::inferResultRangesFromOptional(Ranges operands,
                                           SetIntLatticeFn setRange) {
  for (auto [result, source] :
       llvm::zip_equal(getResults(), operands.drop_front()))
    setOneOf(result, source, setRange);
}

void MergeOp::inferResultRangesFromOptional(Ranges operands,
                                            SetIntLatticeFn setRange) {
  setUnknown(getResult(), setRange);
  size_t count = getValues().size();
  for (auto [result, lhs, rhs] : llvm::zip_equal(
           getValues(), operands.slice(1, count), operands.take_back(count)))
    setOneOf(result, {lhs, rhs}, setRange);
}

/// A minimum or maximum is one of the values.
static void inferTotal(CombiningOpInterface op, Ranges operands,
                       SetIntLatticeFn setRange) {
  if (llvm::is_contained({CombiningKind::MinSI, CombiningKind::MinUI,
                          CombiningKind::MaxSI, CombiningKind::MaxUI},
                         op.getKind()))
    return setOneOf(op->getResult(0), operands[1], setRange);
  setUnknown(op->getResults(), setRange);
}

void ReduceOp::inferResultRangesFromOptional(Ranges operands,
                                             SetIntLatticeFn setRange) {
  inferTotal(*this, operands, setRange);
}

void BlockReduceOp::inferResultRangesFromOptional(Ranges operands,
                                                  SetIntLatticeFn setRange) {
  inferTotal(*this, operands, setRange);
}
