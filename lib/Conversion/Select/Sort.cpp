//===- Sort.cpp - Sorting across a run of lanes ---------------------------===//

#include "Collectives.h"
#include "Payload.h"

using namespace mlir;
using namespace mlir::warp;

/// Runs a bitonic network: 15 steps on 32 lanes, 21 on 64. Each merge starts by
/// mirroring, so in every pair the lower lane keeps what comes first.
static Values
runNetwork(Emitter &emit, const Group &group, Values values,
           function_ref<Values(ValueRange own, ValueRange other, Value isUpper)>
               keep) {
  for (unsigned merged = 2; merged <= group.span; merged *= 2) {
    for (unsigned bit = merged / 2; bit > 0; bit /= 2) {
      Value flip = emit.i32(bit == merged / 2 ? merged - 1 : bit);
      Values other =
          emitRead(emit, group, values,
                   Source::ofPattern(emit, ShuffleMode::Xor, flip, group.span));
      values = keep(values, other, emit.ne(emit.bitAnd(emit.lane(), bit), 0));
    }
  }
  return values;
}

static bool isDescending(SortOrder order) {
  return order == SortOrder::SGT || order == SortOrder::UGT ||
         order == SortOrder::OGT;
}

static Value constant(Emitter &emit, const APInt &bits) {
  return arith::ConstantOp::create(
      emit, emit.getIntegerAttr(emit.getIntegerType(bits.getBitWidth()), bits));
}

/// An unsigned integer that is smaller for keys that come earlier.
static Value getSortRank(Emitter &emit, Value key, SortOrder order) {
  Value bits = getBits(emit, key);
  APInt signBit = APInt::getSignMask(bits.getType().getIntOrFloatBitWidth());
  Value sign = constant(emit, signBit);
  auto real = dyn_cast<FloatType>(key.getType());
  if (!real) {
    if (order == SortOrder::SLT || order == SortOrder::SGT)
      bits = emit.bitXor(bits, sign);
    return isDescending(order) ? emit.bitNot(bits) : bits;
  }

  // Magnitudes count away from the middle, so the two zeros tie.
  Value magnitude = emit.bitAnd(bits, constant(emit, ~signBit));
  Value isEarly =
      isDescending(order) ? emit.ult(bits, sign) : emit.uge(bits, sign);
  Value early = emit.sub(sign, magnitude);
  Value rank = emit.select(isEarly, early, emit.add(sign, magnitude));
  Value infinity = constant(
      emit, APFloat::getInf(real.getFloatSemantics()).bitcastToAPInt());
  return emit.select(emit.uge(infinity, magnitude), rank, UINT64_MAX);
}

/// Equal integers cannot be told apart, so no tie needs breaking.
static Value sortIntegers(Emitter &emit, const Group &group, Value key,
                          SortOrder order) {
  emit.use(SelectionRule::SortKeys);
  bool isSigned = order == SortOrder::SLT || order == SortOrder::SGT;
  Combiner least(isSigned ? CombiningKind::MinSI : CombiningKind::MinUI);
  Combiner most(isSigned ? CombiningKind::MaxSI : CombiningKind::MaxUI);
  auto keep = [&](ValueRange own, ValueRange other, Value isUpper) {
    Values first = least.combine(emit, own, other);
    Values last = most.combine(emit, own, other);
    if (isDescending(order))
      std::swap(first, last);
    return emit.selectEach(isUpper, last, first);
  };
  return runNetwork(emit, group, {key}, keep)[0];
}

Values warp::emitSort(Emitter &emit, const Group &group, SortOp op) {
  if (op.getValues().empty() && op.getKey().getType().isIntOrIndex())
    return {sortIntegers(emit, group, op.getKey(), op.getOrder())};

  // Only ranks and their first lanes go through the network. The lane breaks
  // ties, and then fetches the payload, however wide, in one step.
  emit.use(SelectionRule::SortAndGather);
  auto keep = [&](ValueRange own, ValueRange other, Value isUpper) {
    Value isTie = emit.eq(other[0], own[0]);
    Value cameFirst = emit.ult(other[1], own[1]);
    Value isEarlier = emit.select(isTie, cameFirst, emit.ult(other[0], own[0]));
    return emit.selectEach(emit.bitXor(isEarlier, isUpper), other, own);
  };
  Value rank = getSortRank(emit, op.getKey(), op.getOrder());
  Value origin = runNetwork(emit, group, {rank, emit.lane()}, keep)[1];
  return emitRead(emit, group, op.getOperands().drop_front(),
                  {origin, group.span});
}
