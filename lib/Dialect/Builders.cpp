//===- Builders.cpp - Building ops and their regions from lambdas ---------===//

#include "warp/Dialect/Builders.h"

#include "warp/Dialect/Rules.h"

using namespace mlir;
using namespace mlir::warp;

//===----------------------------------------------------------------------===//
// Splits
//===----------------------------------------------------------------------===//

OnOp warp::buildOn(OpBuilder &builder, Location loc, Value handle,
                   LanesBuilderFn body) {
  // The result types are known only once the body is built. It is built in its
  // place, so that it can look at the ops around it, and then moved.
  auto draft = OnOp::create(builder, loc, TypeRange(), handle);
  SmallVector<Value> results;
  {
    OpBuilder::InsertionGuard guard(builder);
    Block *block = builder.createBlock(&draft.getRegion());
    results = body(builder, loc, handle);
    builder.setInsertionPointToEnd(block);
    YieldOp::create(builder, loc, results);
  }
  if (results.empty())
    return draft;
  auto on = OnOp::create(builder, loc, ValueRange(results).getTypes(), handle);
  IRRewriter rewriter(builder);
  rewriter.inlineRegionBefore(draft.getRegion(), on.getRegion(),
                              on.getRegion().end());
  rewriter.eraseOp(draft);
  return on;
}

static FailureOr<DivergeOp> buildDiverge(OpBuilder &builder, Location loc,
                                         Value handle,
                                         SplitCondition condition) {
  if (!isHandle(handle.getType()))
    return emitRuleError(loc, Rule::Diverge,
                         "only a handle can be split, not " +
                             quote(handle.getType()));
  if (const auto *value = std::get_if<Value>(&condition)) {
    Type type = value->getType();
    if (!type.isSignlessInteger(1) && !isa<MaskType>(type))
      return emitRuleError(loc, Rule::Diverge,
                           "a split takes an 'i1' or a '!warp.mask', not " +
                               quote(type));
    return DivergeOp::create(builder, loc, handle, *value, LaneSetAttr());
  }

  LaneSet set = std::get<LaneSet>(condition);
  DivergeOp::Properties properties;
  properties.by = LaneSetAttr::getChecked([&] { return emitError(loc); },
                                          builder.getContext(), set.getBits(),
                                          /*named=*/set.getWidth() == 0);
  // The op's own builder would end the process on a set that does not fit.
  SmallVector<Type> halves;
  if (!properties.by ||
      failed(DivergeOp::inferReturnTypes(
          builder.getContext(), loc,
          DivergeOp::Adaptor(handle, DictionaryAttr(), properties), halves)))
    return failure();
  return DivergeOp::create(builder, loc, halves, handle, Value(),
                           properties.by);
}

/// Without `outside`, the other lanes get `otherwise`.
static FailureOr<MergeOp> buildHalves(OpBuilder &builder, Location loc,
                                      Value handle, SplitCondition condition,
                                      LanesBuilderFn inside,
                                      LanesBuilderFn outside,
                                      ValueRange otherwise) {
  FailureOr<DivergeOp> split = buildDiverge(builder, loc, handle, condition);
  if (failed(split))
    return failure();
  SmallVector<Operation *> built = {*split};
  auto run = [&](Value half, LanesBuilderFn body) -> ValueRange {
    return built.emplace_back(buildOn(builder, loc, half, body))->getResults();
  };
  ValueRange lhs = inside ? run(split->getInside(), inside) : ValueRange();
  ValueRange rhs = outside ? run(split->getOutside(), outside) : otherwise;
  if (llvm::equal(lhs.getTypes(), rhs.getTypes()))
    return MergeOp::create(builder, loc, split->getInside(),
                           split->getOutside(), lhs, rhs);

  emitError(loc) << "the sides of a split must give the same types, but one "
                    "gives ("
                 << lhs.getTypes() << ") and the other (" << rhs.getTypes()
                 << ")";
  IRRewriter rewriter(builder);
  for (Operation *op : llvm::reverse(built))
    rewriter.eraseOp(op);
  return failure();
}

FailureOr<MergeOp> warp::buildSplit(OpBuilder &builder, Location loc,
                                    Value handle, SplitCondition condition,
                                    LanesBuilderFn inside,
                                    LanesBuilderFn outside) {
  return buildHalves(builder, loc, handle, condition, inside, outside, {});
}

FailureOr<MergeOp> warp::buildGuarded(OpBuilder &builder, Location loc,
                                      Value handle, SplitCondition condition,
                                      LanesBuilderFn inside,
                                      ValueRange otherwise) {
  return buildHalves(builder, loc, handle, condition, inside, nullptr,
                     otherwise);
}

//===----------------------------------------------------------------------===//
// Reductions and scans
//===----------------------------------------------------------------------===//

static void buildCombiner(OpBuilder &builder, OperationState &state,
                          ValueRange values, CombinerBuilderFn combine) {
  OpBuilder::InsertionGuard guard(builder);
  Block *body = builder.createBlock(state.regions.front().get());
  for (Value value : llvm::concat<Value>(values, values))
    body->addArgument(value.getType(), state.location);
  ValueRange arguments = body->getArguments();
  SmallVector<Value> results =
      combine(builder, state.location, arguments.take_front(values.size()),
              arguments.drop_front(values.size()));
  builder.setInsertionPointToEnd(body);
  YieldOp::create(builder, state.location, results);
}

void ReduceOp::build(OpBuilder &builder, OperationState &state,
                     CombiningKind kind, Value handle, Value value) {
  build(builder, state, builder.getAttr<CombiningKindAttr>(kind), handle,
        ValueRange(value), /*heads=*/Value());
}

void ReduceOp::build(OpBuilder &builder, OperationState &state, Value handle,
                     ValueRange values, CombinerBuilderFn combine) {
  build(builder, state, CombiningKindAttr(), handle, values, /*heads=*/Value());
  buildCombiner(builder, state, values, combine);
}

void BlockReduceOp::build(OpBuilder &builder, OperationState &state,
                          CombiningKind kind, Value handle, Value value) {
  build(builder, state, builder.getAttr<CombiningKindAttr>(kind), handle,
        ValueRange(value));
}

void BlockReduceOp::build(OpBuilder &builder, OperationState &state,
                          Value handle, ValueRange values,
                          CombinerBuilderFn combine) {
  build(builder, state, CombiningKindAttr(), handle, values);
  buildCombiner(builder, state, values, combine);
}

void ScanOp::build(OpBuilder &builder, OperationState &state, ScanMode mode,
                   CombiningKind kind, Value handle, Value value) {
  build(builder, state, mode, builder.getAttr<CombiningKindAttr>(kind), handle,
        ValueRange(value), /*init=*/ValueRange(), /*heads=*/Value());
}

void ScanOp::build(OpBuilder &builder, OperationState &state, ScanMode mode,
                   Value handle, ValueRange values, ValueRange init,
                   CombinerBuilderFn combine) {
  build(builder, state, mode, CombiningKindAttr(), handle, values, init,
        /*heads=*/Value());
  buildCombiner(builder, state, values, combine);
}

void BlockScanOp::build(OpBuilder &builder, OperationState &state,
                        ScanMode mode, CombiningKind kind, Value handle,
                        Value value) {
  build(builder, state, mode, builder.getAttr<CombiningKindAttr>(kind), handle,
        ValueRange(value), /*init=*/ValueRange());
}

void BlockScanOp::build(OpBuilder &builder, OperationState &state,
                        ScanMode mode, Value handle, ValueRange values,
                        ValueRange init, CombinerBuilderFn combine) {
  build(builder, state, mode, CombiningKindAttr(), handle, values, init);
  buildCombiner(builder, state, values, combine);
}
