//===- Combiner.h - The operation of a reduction or scan --------*- C++ -*-===//

#ifndef WARP_LIB_CONVERSION_SELECT_COMBINER_H
#define WARP_LIB_CONVERSION_SELECT_COMBINER_H

#include "Emitter.h"
#include "warp/Dialect/WarpOps.h"

namespace mlir::warp {

/// A built-in kind, which commutes and is safe on any input, or a region, which
/// may be neither.
class Combiner {
public:
  explicit Combiner(CombiningKind kind,
                    arith::FastMathFlags flags = arith::FastMathFlags::none)
      : kind(kind), flags(flags) {}
  explicit Combiner(CombiningOpInterface op);

  const std::optional<CombiningKind> kind;

  /// Whether a total of `type` may be computed in any order.
  bool mayReorder(Type type) const;
  /// Whether `uncombine` can take a value of `type` out of a total again.
  bool isInvertible(Type type) const;
  bool isBitwise() const;
  bool isFloatExtreme() const;
  bool isMaximum() const;
  /// Whether one NaN makes the extreme a NaN.
  bool spreadsNaN() const;
  bool assumesNoNaN() const;

  Values combine(Emitter &emit, ValueRange lower, ValueRange higher) const;

  Value uncombine(Emitter &emit, Value total, Value part) const;

  /// Combines this lane's values with those of a lane on either side of it.
  Values combineUnordered(Emitter &emit, ValueRange own, ValueRange other,
                          Value otherIsLower) const;

  /// Gives `combine(lower, own)` where `condition` holds, else `own`.
  Values prependIf(Emitter &emit, Value condition, ValueRange lower,
                   ValueRange own) const;

  /// Gives the result of `combination` where `condition` holds, else `own`.
  Values onlyIf(Emitter &emit, Value condition, ValueRange own,
                function_ref<Values()> combination) const;

  /// For a built-in kind: what a first lane gets from an exclusive scan.
  Value getScanIdentity(Emitter &emit, Type type) const;

  /// For a built-in kind: a value that leaves the bits of `own` unchanged.
  Value getNeutral(Emitter &emit, Value own) const;

  /// For a built-in kind: a value that counts as an absent lane does.
  Value getAbsent(Emitter &emit, Type type) const;

private:
  arith::FastMathFlags flags;
  Block *body = nullptr;
};

/// Whether a float is not a NaN.
Value isNumber(Emitter &emit, Value value);

} // namespace mlir::warp

#endif // WARP_LIB_CONVERSION_SELECT_COMBINER_H
