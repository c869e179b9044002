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
  explicit Combiner(CombiningKind kind) : kind(kind) {}
  explicit Combiner(CombiningOpInterface op)
      : kind(op.getKind()), body(kind ? nullptr : &op.getCombiner().front()) {}

  const std::optional<CombiningKind> kind;

  Values combine(Emitter &emit, ValueRange lower, ValueRange higher) const;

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

private:
  Block *body = nullptr;
};

} // namespace mlir::warp

#endif // WARP_LIB_CONVERSION_SELECT_COMBINER_H
