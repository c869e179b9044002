//===- Sort.cpp - Sorting across a run of lanes ---------------------------===//

#include "Collectives.h"
#include "Payload.h"

using namespace mlir;
using namespace mlir::warp;

/// Runs a bitonic network: 15 steps on 32 lanes, 21 on 64. Each merge starts by
/// mirroring, so in every pair the lower lane keeps what comes first.
static Values runNetwork(
    Emitter &emit, const Group &group, Values values,
    function_ref<Values(ValueRange own, ValueRange other, unsigned bit)> keep) {
  for (unsigned merged = 2; merged <= group.span; merged *= 2) {
    for (unsigned bit = merged / 2; bit > 0; bit /= 2) {
      Value flip = emit.i32(bit == merged / 2 ? merged - 1 : bit);
      Values other =
          emitRead(emit, group, values,
                   Source::ofPattern(emit, ShuffleMode::Xor, flip, group.span));
      values = keep(values, other, bit);
    }
  }
  return values;
}

static bool isDescending(SortOrder order) {
  return order == SortOrder::SGT || order == SortOrder::UGT ||
         order == SortOrder::OGT;
}

static bool isSigned(SortOrder order) {
  return order == SortOrder::SLT || order == SortOrder::SGT;
}

/// An unsigned integer that is smaller for keys that come earlier. The rank of
/// an integer's rank is the integer.
static Value getSortRank(Emitter &emit, Value key, SortOrder order) {
  Value bits = getBits(emit, key);
  APInt signBit = APInt::getSignMask(bits.getType().getIntOrFloatBitWidth());
  Value sign = emit.constant(signBit);
  auto real = dyn_cast<FloatType>(key.getType());
  if (!real) {
    if (isSigned(order))
      bits = emit.bitXor(bits, sign);
    return isDescending(order) ? emit.bitNot(bits) : bits;
  }

  // Magnitudes count away from the middle, so the two zeros tie.
  Value magnitude = emit.bitAnd(bits, emit.constant(~signBit));
  Value isEarly =
      isDescending(order) ? emit.ult(bits, sign) : emit.uge(bits, sign);
  Value early = emit.sub(sign, magnitude);
  Value rank = emit.select(isEarly, early, emit.add(sign, magnitude));
  Value infinity =
      emit.constant(APFloat::getInf(real.getFloatSemantics()).bitcastToAPInt());
  return emit.select(emit.uge(infinity, magnitude), rank, UINT64_MAX);
}

/// Sorts unsigned words. The lesser of two is their median with 0, and the
/// greater their median with all ones.
static Value sortByMedians(Emitter &emit, const Group &group, Value word) {
  emit.use(SelectionRule::SortByMedian);
  Combiner min(CombiningKind::MinUI);
  Combiner max(CombiningKind::MaxUI);
  auto keep = [&](ValueRange own, ValueRange other, unsigned bit) {
    Value bound = emit.sra(emit.shl(emit.lane(), 31 - llvm::Log2_32(bit)), 31);
    Values lesser = min.combine(emit, other, own);
    Values greater = max.combine(emit, other, own);
    return max.combine(emit, lesser, min.combine(emit, greater, bound));
  };
  return runNetwork(emit, group, {word}, keep)[0];
}

/// Equal integers cannot be told apart, so no tie needs breaking.
static Value sortIntegers(Emitter &emit, const Group &group, Value key,
                          SortOrder order) {
  Type type = key.getType();
  if (emit.target.hasMedian() && isa<IntegerType>(type) &&
      type.getIntOrFloatBitWidth() <= 32) {
    Value rank = emit.resize(getSortRank(emit, key, order), emit.getI32Type());
    return getSortRank(
        emit, emit.resize(sortByMedians(emit, group, rank), type), order);
  }
  Combiner least(isSigned(order) ? CombiningKind::MinSI : CombiningKind::MinUI);
  Combiner most(isSigned(order) ? CombiningKind::MaxSI : CombiningKind::MaxUI);
  auto keep = [&](ValueRange own, ValueRange other, unsigned bit) {
    Values first = least.combine(emit, own, other);
    Values last = most.combine(emit, own, other);
    if (isDescending(order))
      std::swap(first, last);
    return emit.selectEach(emit.isInUpperRun(bit), last, first);
  };
  return runNetwork(emit, group, {key}, keep)[0];
}

/// Compares two pairs of a lane and a rank, by rank and then by lane.
static Value comesBefore(Emitter &emit, ValueRange lhs, ValueRange rhs) {
  if (lhs[1].getType().getIntOrFloatBitWidth() <= 32) {
    auto join = [&](ValueRange pair) {
      Value rank = emit.resize(pair[1], emit.getI32Type());
      return unpackWords(emit, {pair[0], rank}, emit.getI64Type())[0];
    };
    Value left = join(lhs);
    return emit.ult(left, join(rhs));
  }
  Value isTie = emit.eq(lhs[1], rhs[1]);
  Value cameFirst = emit.ult(lhs[0], rhs[0]);
  return emit.select(isTie, cameFirst, emit.ult(lhs[1], rhs[1]));
}

/// The lane whose `rank` belongs in this lane, and that rank. Lower lanes win
/// ties.
static Values findOrigin(Emitter &emit, const Group &group, Value rank) {
  unsigned rankBits = rank.getType().getIntOrFloatBitWidth();
  unsigned laneBits = llvm::Log2_32(emit.width);
  Type word = emit.getI32Type();
  if (emit.target.optimizes && rankBits + laneBits <= 32) {
    emit.use(SelectionRule::SortRankWithLane);
    Value both =
        emit.bitOr(emit.shl(emit.resize(rank, word), laneBits), emit.lane());
    both = sortIntegers(emit, group, both, SortOrder::ULT);
    return {emit.bitAnd(both, emit.width - 1),
            emit.resize(emit.shr(both, laneBits), rank.getType())};
  }

  emit.use(SelectionRule::SortAndGather);
  auto keep = [&](ValueRange own, ValueRange other, unsigned bit) {
    Value isEarlier = comesBefore(emit, other, own);
    return emit.selectEach(emit.bitXor(isEarlier, emit.isInUpperRun(bit)),
                           other, own);
  };
  return runNetwork(emit, group, {emit.lane(), rank}, keep);
}

Values warp::emitSort(Emitter &emit, const Group &group, SortOp op) {
  if (op.getValues().empty() && op.getKey().getType().isIntOrIndex()) {
    emit.use(SelectionRule::SortKeys);
    return {sortIntegers(emit, group, op.getKey(), op.getOrder())};
  }
  // Only ranks and their first lanes go through the network. The lane breaks
  // ties, and then fetches the payload, however wide, in one step.
  Value rank = getSortRank(emit, op.getKey(), op.getOrder());
  Values found = findOrigin(emit, group, rank);
  Source origin{found[0], group.span};
  Type keyType = op.getKey().getType();
  if (!keyType.isIntOrIndex())
    return emitRead(emit, group, op.getOperands().drop_front(), origin);
  Values sorted = {
      fromBits(emit, getSortRank(emit, found[1], op.getOrder()), keyType)};
  sorted.append(emitRead(emit, group, op.getValues(), origin));
  return sorted;
}
