//===- Lanewise.h - Instructions that each lane runs alone ------*- C++ -*-===//

#ifndef WARP_LIB_SIMULATOR_LANEWISE_H
#define WARP_LIB_SIMULATOR_LANEWISE_H

#include "Translator.h"

namespace mlir::warp::sim {

namespace detail {
/// Applies `fn` in every lane, active or not, so that the loop vectorizes.
template <typename Word, typename Fn, typename... In>
void runLanewise(Warp &warp, const Fn &fn, Scalar out, In... in) {
  constexpr bool isNarrow = std::is_same_v<Word, uint64_t>;
  auto read = [&](Scalar scalar, unsigned lane) -> Word {
    return isNarrow ? warp.word(scalar, lane) : warp.read(scalar, lane);
  };
  LaneMask undefined = (warp.undefined(in) | ...);
  Word valueBits = lowBits<Word>(out.bits);
  uint64_t *words = warp.words(out.slot);
  for (unsigned lane = 0, width = warp.width; lane < width; ++lane) {
    auto result = fn(read(in, lane)...);
    Word value = 0;
    if constexpr (std::is_class_v<decltype(result)>) {
      value = result.value_or(0);
      undefined |= LaneMask(!result) << lane;
    } else {
      value = result;
    }
    if constexpr (isNarrow)
      words[lane] = value & valueBits;
    else
      warp.write(out, lane, value);
  }
  warp.undefined(out) = undefined;
}
} // namespace detail

/// Emits `out = fn(in...)`. The result is undefined where an input is, or where
/// `fn` gives `std::nullopt`. `fn` must be harmless on any bits, and take them
/// as `uint64_t`, and as `Bits` too if a scalar `MayBeWide`.
template <bool MayBeWide = true, typename Fn, typename... In>
void emitLanewise(Translator &t, const Fn &fn, Scalar out, In... in) {
  if constexpr (MayBeWide) {
    if (out.isWide() || (in.isWide() || ...))
      return t.emit(
          [=](Warp &warp) { detail::runLanewise<Bits>(warp, fn, out, in...); });
  }
  t.emit(
      [=](Warp &warp) { detail::runLanewise<uint64_t>(warp, fn, out, in...); });
}

/// Defines `result` as `fn` of the first `Arity` operands of its op, element by
/// element.
template <unsigned Arity, bool MayBeWide = true, typename Fn>
void mapElements(Translator &t, OpResult result, const Fn &fn) {
  std::array<Scalars, Arity> in;
  for (unsigned i = 0; i < Arity; ++i)
    in[i] = t.get(result.getOwner()->getOperand(i));
  Scalars out = t.define(result);
  for (size_t i = 0; i < out.size(); ++i)
    std::apply(
        [&](const auto &...operand) {
          emitLanewise<MayBeWide>(t, fn, out[i], operand[i]...);
        },
        in);
}

/// The scalar type of the first operand of `op`.
inline Type getOperandScalarType(Operation *op) {
  return getElementTypeOrSelf(op->getOperand(0));
}

/// A rule for an op whose result has the bits of its first operand.
inline void translateAlias(Translator &t, Operation *op) {
  t.bind(op->getResult(0), t.get(op->getOperand(0)));
}

/// Emits `condition ? ifTrue : ifFalse`. The side not chosen may be undefined.
Scalar emitSelect(Translator &t, Scalar condition, Scalar ifTrue,
                  Scalar ifFalse);

Scalar emitCombine(Translator &t, const CombineFn &combine, Scalar lhs,
                   Scalar rhs);

} // namespace mlir::warp::sim

#endif // WARP_LIB_SIMULATOR_LANEWISE_H
