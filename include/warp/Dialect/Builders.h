//===- Builders.h - Splits and their merges in one call ---------*- C++ -*-===//
//
// Each function inserts its ops at the builder's insertion point and leaves it
// after them. One that fails has reported why, and leaves nothing behind.
//
//===----------------------------------------------------------------------===//

#ifndef WARP_DIALECT_BUILDERS_H
#define WARP_DIALECT_BUILDERS_H

#include "mlir/IR/Builders.h"
#include "warp/Dialect/WarpOps.h"

#include <variant>

namespace mlir::warp {

/// Builds the ops that the lanes of `handle` run, and returns their results.
using LanesBuilderFn =
    function_ref<SmallVector<Value>(OpBuilder &, Location, Value handle)>;

/// What decides a lane's half: an `i1`, a `!warp.mask`, or a static set.
using SplitCondition = std::variant<Value, LaneSet>;

/// Builds a `warp.on` of `handle` with the results that `body` returns.
OnOp buildOn(OpBuilder &builder, Location loc, Value handle,
             LanesBuilderFn body);

/// Splits `handle`, runs `inside` on the lanes that meet `condition` and
/// `outside` on the others, and merges them. The two return values of the same
/// types, and each lane gets its own side's as the merge's `getValues()`.
/// `handle` is usable again afterwards.
FailureOr<MergeOp> buildSplit(OpBuilder &builder, Location loc, Value handle,
                              SplitCondition condition, LanesBuilderFn inside,
                              LanesBuilderFn outside);

/// Like `buildSplit`, but the other lanes run nothing and get `otherwise`.
FailureOr<MergeOp> buildGuarded(OpBuilder &builder, Location loc, Value handle,
                                SplitCondition condition, LanesBuilderFn inside,
                                ValueRange otherwise = {});

} // namespace mlir::warp

#endif // WARP_DIALECT_BUILDERS_H
