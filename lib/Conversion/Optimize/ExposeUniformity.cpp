//===- ExposeUniformity.cpp - Telling the back end what is uniform --------===//
//
// `ptxas` and LLVM take whatever follows from a per-lane value as per-lane. So
// under `i < n`, NVIDIA code checks before each shuffle that the warp is still
// together, and AMD code masks lanes where a scalar branch would do. Both trust
// the result of a vote, and AMD chips keep a broadcast in a scalar register.
//
//===----------------------------------------------------------------------===//

#include "Optimize.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/PatternMatch.h"
#include "warp/Analysis/Uniformity.h"

using namespace mlir;
using namespace mlir::warp;

namespace {
/// Finds the places in one routine; nothing changes until all are known.
class Exposer {
public:
  Exposer(UniformityAnalysis &analysis, Vendor vendor, Value warp)
      : analysis(analysis), vendor(vendor), warp(warp) {}

  /// Takes a region that whole warps run. Tells whether lanes meet in it.
  bool visit(Region &region);
  void rewrite(SelectionRules &used);

private:
  bool isUniform(Value value) {
    return analysis.isUniform(value, Scope::warp());
  }
  bool startsUniformity(Operation *op);
  bool isPlain(Value value, unsigned &fuel);
  bool isPlain(Value value) {
    unsigned fuel = 32;
    return isPlain(value, fuel);
  }
  Value vote(ImplicitLocOpBuilder &builder, Value condition) const {
    return VoteOp::create(builder, VoteMode::Any, warp, condition);
  }
  void voteOnEachTrip(scf::ForOp loop) const;

  UniformityAnalysis &analysis;
  Vendor vendor;
  Value warp;
  SmallVector<OpOperand *> conditions;
  SmallVector<scf::ForOp> loops;
  llvm::SetVector<Operation *> scalars;
};
} // namespace

/// An `scf.for` frees its allocas after each trip, and an `scf.while` does not.
static bool allocates(scf::ForOp loop) {
  return loop.walk([](memref::AllocaOp) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

/// Whether `op` makes a uniform value out of one that is not.
bool Exposer::startsUniformity(Operation *op) {
  if (auto assumption = dyn_cast<AssumeUniformOp>(op))
    return isUniform(assumption);
  if (!isa_and_present<arith::ArithDialect>(op->getDialect()) ||
      op->getNumResults() != 1 || !op->getResult(0).getType().isIntOrIndex())
    return false;
  // Both back ends know the number of the warp in its block.
  if (isa<arith::ShRUIOp, arith::DivUIOp>(op) &&
      op->getOperand(0).getDefiningOp<gpu::ThreadIdOp>())
    return false;
  return isUniform(op->getResult(0)) &&
         !llvm::all_of(op->getOperands(),
                       [&](Value operand) { return isUniform(operand); });
}

/// Whether the back end can be expected to see that `value` is uniform.
bool Exposer::isPlain(Value value, unsigned &fuel) {
  Operation *op = value.getDefiningOp();
  if (!op || fuel == 0 || scalars.contains(op))
    return true;
  --fuel;
  // `ptxas` follows a division of the thread's number in the grid.
  if (startsUniformity(op))
    return vendor == Vendor::NVIDIA && isa<arith::ShRUIOp, arith::DivUIOp>(op);
  return !isUniform(value) || isa<CollectiveOpInterface>(op) ||
         llvm::all_of(op->getOperands(), [&](Value operand) {
           return isHandle(operand.getType()) || !isUniform(operand) ||
                  isPlain(operand, fuel);
         });
}

bool Exposer::visit(Region &region) {
  bool lanesMeet = false;
  if (region.empty())
    return false;
  // Only some lanes may reach a block after the first.
  for (Operation &op : region.front()) {
    lanesMeet |= getUsedHandle(&op) || isBarrier(&op);
    if (vendor == Vendor::AMD && startsUniformity(&op) &&
        !op.getResult(0).getType().isInteger(1))
      scalars.insert(&op);
    if (!isa<scf::IfOp, scf::ForOp, scf::WhileOp>(op) ||
        !analysis.isUniformBranch(&op, Scope::warp()))
      continue;
    bool meetInside = false;
    for (Region &nested : op.getRegions())
      meetInside |= visit(nested);
    if (!meetInside)
      continue;
    lanesMeet = true;
    if (auto loop = dyn_cast<scf::ForOp>(op)) {
      auto isPlainBound = [&](Value bound) {
        return isUniform(bound) && isPlain(bound);
      };
      if (!llvm::all_of(op.getOperands().take_front(3), isPlainBound) &&
          !allocates(loop))
        loops.push_back(loop);
      continue;
    }
    auto loop = dyn_cast<scf::WhileOp>(op);
    OpOperand &condition =
        (loop ? loop.getConditionOp() : &op)->getOpOperand(0);
    if (!isPlain(condition.get()))
      conditions.push_back(&condition);
  }
  return lanesMeet;
}

/// LLVM moves no vote to the end of a loop, so the loop is built in that form.
void Exposer::voteOnEachTrip(scf::ForOp loop) const {
  ImplicitLocOpBuilder builder(loop.getLoc(), loop);
  auto isInRange = [&](Value counter) {
    return vote(builder, arith::CmpIOp::create(builder,
                                               loop.getUnsignedCmp()
                                                   ? arith::CmpIPredicate::ult
                                                   : arith::CmpIPredicate::slt,
                                               counter, loop.getUpperBound()));
  };
  auto guard = scf::IfOp::create(builder, loop.getResultTypes(),
                                 isInRange(loop.getLowerBound()),
                                 /*addThenBlock=*/true, /*addElseBlock=*/true);
  builder.setInsertionPointToStart(guard.elseBlock());
  scf::YieldOp::create(builder, loop.getInitArgs());

  builder.setInsertionPointToStart(guard.thenBlock());
  SmallVector<Value> carried = {loop.getLowerBound()};
  llvm::append_range(carried, loop.getInitArgs());
  auto trips = scf::WhileOp::create(builder, ValueRange(carried).getTypes(),
                                    carried, nullptr, nullptr);
  scf::YieldOp::create(builder, trips.getResults().drop_front());
  builder.setInsertionPointToStart(trips.getAfterBody());
  scf::YieldOp::create(builder, trips.getAfterArguments());

  Operation *yield = loop.getBody()->getTerminator();
  builder.setInsertionPoint(yield);
  carried = {
      arith::AddIOp::create(builder, loop.getInductionVar(), loop.getStep())};
  llvm::append_range(carried, yield->getOperands());
  scf::ConditionOp::create(builder, isInRange(carried.front()), carried);
  yield->erase();
  trips.getBefore().takeBody(loop.getRegion());
  loop.replaceAllUsesWith(guard);
  loop.erase();
}

void Exposer::rewrite(SelectionRules &used) {
  for (Operation *op : scalars) {
    used.insert(SelectionRule::ScalarValue);
    ImplicitLocOpBuilder builder(op->getLoc(), op->getContext());
    builder.setInsertionPointAfter(op);
    auto scalar = BroadcastOp::create(builder, warp, op->getResult(0));
    op->getResult(0).replaceAllUsesExcept(scalar, scalar);
  }
  for (OpOperand *condition : conditions) {
    used.insert(SelectionRule::UniformBranch);
    Operation *branch = condition->getOwner();
    ImplicitLocOpBuilder builder(branch->getLoc(), branch);
    condition->set(vote(builder, condition->get()));
  }
  for (scf::ForOp loop : loops) {
    used.insert(SelectionRule::UniformLoop);
    voteOnEachTrip(loop);
  }
}

void warp::exposeUniformity(Operation *root, Vendor vendor, unsigned width,
                            SelectionRules &used) {
  DeviceCode code(root);
  HandleAnalysis handles(code);
  UniformityAnalysis analysis(code, handles, width);
  SmallVector<Exposer, 1> exposers;
  for (const Routine &routine : code.getRoutines()) {
    Value warp = routine.rootHandle;
    std::optional<LaneSet> set =
        warp ? getStaticSet(warp.getType()) : std::nullopt;
    if (!set || !set->isAll())
      continue;
    // Any op may come to need the handle.
    Block &body = routine.getBody().front();
    if (Operation *entry = warp.getDefiningOp();
        entry && entry != &body.front())
      entry->moveBefore(&body.front());
    exposers.emplace_back(analysis, vendor, warp).visit(routine.getBody());
  }
  for (Exposer &exposer : exposers)
    exposer.rewrite(used);
}
