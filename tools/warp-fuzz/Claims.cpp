//===- Claims.cpp - Holds the analysis to what a run computes -------------===//

#include "Claims.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::warp;
using namespace mlir::warp::fuzz;

/// Appends the integers, masks and handles that `block` defines before `end`.
static void appendDefined(Block &block, Operation *end,
                          SmallVectorImpl<Value> &values) {
  auto append = [&](ValueRange defined) {
    for (Value value : defined)
      if (isa<IntegerType, IndexType, MaskType, LanesType, TileType>(
              value.getType()))
        values.push_back(value);
  };
  append(block.getArguments());
  for (Operation &op : llvm::make_range(block.begin(), end->getIterator()))
    if (!isa<arith::ConstantOp>(op))
      append(op.getResults());
}

ArrayRef<Value> ClaimChecker::watch(Block &block) {
  if (isa<CombiningOpInterface>(block.getParentOp()))
    return {};
  SmallVector<Value> visible;
  appendDefined(block, &block.back(), visible);
  for (Operation *op = block.getParentOp(); !isa<FunctionOpInterface>(op);
       op = op->getParentOp())
    appendDefined(*op->getBlock(), op, visible);
  auto visibleHandles = llvm::filter_to_vector(
      visible, [](Value value) { return isHandle(value.getType()); });

  Plan &plan = plans[&block];
  auto sample = [&](Value value) -> unsigned {
    auto *found = llvm::find(plan.values, value);
    if (found != plan.values.end())
      return found - plan.values.begin();
    plan.values.push_back(value);
    return plan.values.size() - 1;
  };
  // Each claim is tested in the innermost block that it needs.
  auto isLocal = [&](Value value) { return value.getParentBlock() == &block; };
  for (Value value : visible) {
    if (isHandle(value.getType()))
      continue;
    if (uniformity.isUniform(value, Scope::warp())) {
      if (isLocal(value))
        (uniformity.isUniform(value, Scope::block()) ? plan.overBlock
                                                     : plan.overWarp)
            .push_back(sample(value));
      continue;
    }
    for (Value handle : visibleHandles)
      if ((isLocal(value) || isLocal(handle)) &&
          uniformity.isUniform(value, {handles.lookup(handle)}))
        plan.overGroups.push_back({sample(value), sample(handle)});
  }
  return plan.values;
}

void ClaimChecker::enter(Block &block, unsigned warp) {
  if (warp >= visits.size())
    visits.resize(warp + 1, {Visit()});
  Visit &outer = visits[warp].back();
  unsigned id =
      visitIds
          .try_emplace({outer.id, &block, outer.timesEntered[&block]++},
                       visitIds.size() + 1)
          .first->second;
  visits[warp].emplace_back().id = id;
}

void ClaimChecker::leave(Block &block, unsigned warp, uint64_t active,
                         ArrayRef<Sample> samples) {
  unsigned visit = visits[warp].pop_back_val().id;
  if (samples.empty())
    return;
  const Plan &plan = plans[&block];
  for (unsigned value : plan.overBlock) {
    uint64_t lanes = active & ~samples[value].undefined;
    if (!lanes)
      continue;
    uint64_t own = samples[value].lanes[llvm::countr_zero(lanes)];
    if (!agree(samples[value], lanes) ||
        blockValues.try_emplace({visit, value}, own).first->second != own)
      fail(plan.values[value], "the block");
  }
  for (unsigned value : plan.overWarp)
    if (!agree(samples[value], active))
      fail(plan.values[value], "the warp");
  for (auto [value, handle] : plan.overGroups)
    for (uint64_t rest = active; rest;) {
      unsigned lane = llvm::countr_zero(rest);
      uint64_t group = samples[handle].lanes[lane] & active;
      rest &= ~(group | uint64_t(1) << lane);
      if (!agree(samples[value], group))
        fail(plan.values[value], "a handle", plan.values[handle]);
    }
}

/// Lanes in which the value does not exist do not compute it.
bool ClaimChecker::agree(const Sample &sample, uint64_t lanes) {
  lanes &= ~sample.undefined;
  if (!(lanes & (lanes - 1)))
    return true;
  ++checks;
  uint64_t first = sample.lanes[llvm::countr_zero(lanes)];
  for (; lanes; lanes &= lanes - 1)
    if (sample.lanes[llvm::countr_zero(lanes)] != first)
      return false;
  return true;
}

void ClaimChecker::fail(Value value, const Twine &scope, Value handle) {
  if (std::exchange(anyFailed, true))
    return;
  InFlightDiagnostic diag = emitError(value.getLoc())
                            << "this value counts as uniform over " << scope
                            << ", but differs";
  if (handle)
    diag.attachNote(handle.getLoc()) << "that is this handle";
}
