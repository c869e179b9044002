//===- NVVMRedux.cpp - Reductions by redux.sync ---------------------------===//
//
// The instruction takes 32-bit integers. Other types are cut or mapped to them.
//
//===----------------------------------------------------------------------===//

#include "NVVMRedux.h"

#include "Payload.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace mlir::warp;
using NVVM::ReduxKind;

static std::optional<ReduxKind> getReduxKind(CombiningKind kind) {
  switch (kind) {
  case CombiningKind::Add:
    return ReduxKind::ADD;
  case CombiningKind::MinUI:
    return ReduxKind::UMIN;
  case CombiningKind::MinSI:
    return ReduxKind::MIN;
  case CombiningKind::MaxUI:
    return ReduxKind::UMAX;
  case CombiningKind::MaxSI:
    return ReduxKind::MAX;
  case CombiningKind::And:
    return ReduxKind::AND;
  case CombiningKind::Or:
    return ReduxKind::OR;
  case CombiningKind::Xor:
    return ReduxKind::XOR;
  default:
    return std::nullopt;
  }
}

/// Tiles would each need a turn at `redux.sync`, but share their shuffles.
static bool suitsRedux(const Chip &chip, const Group &group) {
  return chip.has(Chip::Redux) && group.lanes == group.party &&
         (!group.isExact || group.isSingle());
}

namespace {
struct Redux {
  Value ofWord(Value word, ReduxKind kind) const {
    return NVVM::ReduxOp::create(emit, word.getType(), word, kind, members);
  }
  Value ofInteger(Value value, ReduxKind kind) const;
  Value sumLimbs(Value low, Value high) const;
  Value findWideExtreme(Value low, Value high, ReduxKind kind) const;
  Value findFloatExtreme(Value value, const Combiner &combiner) const;

  Emitter &emit;
  Value members;
};
} // namespace

/// Takes an integer of up to 64 bits.
Value Redux::ofInteger(Value value, ReduxKind kind) const {
  Type type = value.getType();
  bool isWide = type.getIntOrFloatBitWidth() > 32;
  Type whole = emit.getIntegerType(isWide ? 64 : 32);
  value = kind == ReduxKind::MIN || kind == ReduxKind::MAX
              ? emit.extendSign(value, whole)
              : emit.resize(value, whole);
  if (!isWide) {
    emit.use(type == whole ? SelectionRule::NvRedux
                           : SelectionRule::NvReduxNarrow);
    return emit.resize(ofWord(value, kind), type);
  }
  Values words = packWords(emit, value);
  return emit.resize(kind == ReduxKind::ADD
                         ? sumLimbs(words[0], words[1])
                         : findWideExtreme(words[0], words[1], kind),
                     type);
}

/// Sums of 16-bit limbs cannot overflow, and that of the high word may wrap.
Value Redux::sumLimbs(Value low, Value high) const {
  emit.use(SelectionRule::NvReduxLimbs);
  Type wide = emit.getI64Type();
  Value bottom = ofWord(emit.bitAnd(low, 0xFFFF), ReduxKind::ADD);
  Value middle = ofWord(emit.shr(low, 16), ReduxKind::ADD);
  Value top = ofWord(high, ReduxKind::ADD);
  Value ends = unpackWords(emit, {bottom, top}, wide)[0];
  return emit.add(ends, emit.mul(emit.resize(middle, wide), 1 << 16));
}

/// Only the lanes that have the best high word offer their low one.
Value Redux::findWideExtreme(Value low, Value high, ReduxKind kind) const {
  emit.use(SelectionRule::NvReduxTwice);
  bool isMaximum = kind == ReduxKind::MAX || kind == ReduxKind::UMAX;
  Value bestHigh = ofWord(high, kind);
  Value offered =
      emit.select(emit.eq(high, bestHigh), low, isMaximum ? 0 : UINT64_MAX);
  Value bestLow =
      ofWord(offered, isMaximum ? ReduxKind::UMAX : ReduxKind::UMIN);
  return unpackWords(emit, {bestLow, bestHigh}, emit.getI64Type())[0];
}

/// Inverting the magnitude of negative floats orders them as signed integers,
/// and undoes itself. Both extreme integers are then NaNs, so a NaN can take
/// the one that wins or the one that loses.
Value Redux::findFloatExtreme(Value value, const Combiner &combiner) const {
  emit.use(SelectionRule::NvReduxKey);
  unsigned size = value.getType().getIntOrFloatBitWidth();
  auto flip = [&](Value bits) {
    Value magnitude = emit.constant(APInt::getSignedMaxValue(size));
    return emit.bitXor(bits, emit.bitAnd(emit.sra(bits, size - 1), magnitude));
  };
  Value key = flip(getBits(emit, value));
  if (!combiner.assumesNoNaN()) {
    Value nan = emit.constant(combiner.isMaximum() == combiner.spreadsNaN()
                                  ? APInt::getSignedMaxValue(size)
                                  : APInt::getSignedMinValue(size));
    key = emit.select(isNumber(emit, value), key, nan);
  }
  Value best =
      ofInteger(key, combiner.isMaximum() ? ReduxKind::MAX : ReduxKind::MIN);
  return fromBits(emit, flip(best), value.getType());
}

bool warp::isOneRedux(const Chip &chip, const Group &group,
                      const Combiner &combiner, Type type) {
  if (!suitsRedux(chip, group))
    return false;
  if (combiner.isFloatExtreme())
    return type.isF32() && chip.has(Chip::ReduxFloat);
  return getReduxKind(*combiner.kind) && isa<IntegerType>(type) &&
         type.getIntOrFloatBitWidth() <= 32;
}

Values warp::reduceByRedux(Emitter &emit, const Chip &chip, const Group &group,
                           const Combiner &combiner, Value value) {
  if (!suitsRedux(chip, group))
    return {};
  Redux redux{emit, group.party};
  Type type = value.getType();
  std::optional<ReduxKind> kind = getReduxKind(*combiner.kind);
  if (isOneRedux(chip, group, combiner, type)) {
    if (kind)
      return {redux.ofInteger(value, *kind)};
    emit.use(SelectionRule::NvReduxFloat);
    return {NVVM::ReduxOp::create(
        emit, type, value,
        combiner.isMaximum() ? ReduxKind::FMAX : ReduxKind::FMIN, group.party,
        /*abs=*/false, combiner.spreadsNaN())};
  }
  if (combiner.isBitwise()) {
    emit.use(SelectionRule::NvReduxWords);
    return moveAsWords(emit, value, [&](ValueRange words) {
      return llvm::map_to_vector<4>(
          words, [&](Value word) { return redux.ofWord(word, *kind); });
    });
  }
  // Several groups take turns at each instruction, but share shuffles.
  if (!group.isAlone || !type.isIntOrIndexOrFloat() ||
      (!type.isIndex() && type.getIntOrFloatBitWidth() > 64))
    return {};
  if (combiner.isFloatExtreme())
    return {redux.findFloatExtreme(value, combiner)};
  if (!kind || isa<FloatType>(type))
    return {};
  return {fromBits(emit, redux.ofInteger(getBits(emit, value), *kind), type)};
}
