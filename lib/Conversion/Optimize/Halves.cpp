//===- Halves.cpp - Taking work out of warp.on ----------------------------===//
//
// A collective on a subset must look for a member at every step. On a whole run
// it follows a fixed pattern, which is several times shorter.
//
//===----------------------------------------------------------------------===//

#include "LaneFacts.h"
#include "Optimize.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::warp;

/// A branch and its join cost about as much as this many cheap ops.
static constexpr unsigned maxFlattenedOps = 6;
/// Each cut adds a branch, and passes on every value that is live across it.
static constexpr unsigned maxCuts = 16;

/// Whether all lanes of some whole runs reach `on`, which takes part of each.
static bool isPartOfRuns(OnOp on, const Routine &routine,
                         const HandleAnalysis &handles, unsigned width) {
  auto split = on.getHandle().getDefiningOp<DivergeOp>();
  if (!split || split->getBlock() != on->getBlock() ||
      !hasEveryPosition(split.getHandle().getType()) ||
      !splitsExecutingLanes(split, routine, handles))
    return false;
  // Such sets as `even` have a short fixed pattern of their own.
  const HandleInfo &half = *handles.lookup(on.getHandle());
  return !half.isExact || !llvm::has_single_bit<unsigned>(
                              llvm::popcount(half.bound.getMask(width)));
}

/// Whether lanes that add nothing leave the members' results as they are.
static bool canFill(Operation *op, Value handle) {
  if (auto reduce = dyn_cast<ReduceOp>(op))
    return reduce.getHandle() == handle && reduce.getKind() &&
           !reduce.getHeads();
  auto scan = dyn_cast<ScanOp>(op);
  if (!scan || scan.getHandle() != handle || !scan.getKind() || scan.getHeads())
    return false;
  // For floats, an absent lane is not the identity of an exclusive scan, and
  // the last lane may round otherwise than the last member.
  return getElementTypeOrSelf(scan.getValues()[0]).isIntOrIndex() ||
         (scan.getMode() == ScanMode::Inclusive && !scan.getWithTotal());
}

/// Moves the ops before `cut` into a `warp.on` of their own, and `cut` between
/// the two. Fails if a value that is no plain data would have to cross.
static LogicalResult cutAt(OnOp on, Operation *cut) {
  Block *body = on.getBody();
  auto isAfterCut = [&](OpOperand &use) {
    return !body->findAncestorOpInBlock(*use.getOwner())->isBeforeInBlock(cut);
  };
  SmallVector<Value> crossing;
  SmallVector<OpOperand *> uses;
  for (Operation &op : llvm::make_range(body->begin(), cut->getIterator()))
    for (Value result : op.getResults()) {
      size_t before = uses.size();
      for (OpOperand &use :
           llvm::make_filter_range(result.getUses(), isAfterCut))
        uses.push_back(&use);
      if (uses.size() == before)
        continue;
      if (!isPayload(result.getType()) && !isa<MaskType>(result.getType()))
        return failure();
      crossing.push_back(result);
    }

  ImplicitLocOpBuilder builder(on.getLoc(), on);
  auto head =
      OnOp::create(builder, ValueRange(crossing).getTypes(), on.getHandle());
  head.getRegion().getBlocks().clear();
  Block *first = builder.createBlock(&head.getRegion());
  first->getOperations().splice(first->end(), body->getOperations(),
                                body->begin(), cut->getIterator());
  YieldOp::create(builder, crossing);
  cut->moveBefore(on);
  IRMapping passed;
  passed.map(crossing, head.getResults());
  for (OpOperand *use : uses)
    use->set(passed.lookup(use->get()));
  return success();
}

void warp::fillAbsentLanes(Operation *root, unsigned width,
                           SelectionRules &used) {
  DeviceCode code(root);
  HandleAnalysis handles(code);
  SmallVector<OnOp> regions;
  for (const Routine &routine : code.getRoutines())
    routine.walk([&](Operation *op) {
      if (auto on = dyn_cast<OnOp>(op);
          on && isPartOfRuns(on, routine, handles, width))
        regions.push_back(on);
    });
  for (OnOp on : regions) {
    SmallVector<Operation *> cuts;
    for (Operation &op : *on.getBody())
      if (cuts.size() < maxCuts && canFill(&op, on.getHandle()))
        cuts.push_back(&op);
    for (Operation *cut : cuts)
      if (succeeded(cutAt(on, cut)))
        used.insert(SelectionRule::FillAbsentLanes);
  }
}

/// Whether `op` is about one instruction, and harmless on undefined operands.
static bool isCheap(Operation &op) {
  return isa_and_present<arith::ArithDialect>(op.getDialect()) && isPure(&op) &&
         !isa<arith::DivFOp, arith::RemFOp, arith::DivSIOp, arith::DivUIOp,
              arith::RemSIOp, arith::RemUIOp, arith::CeilDivSIOp,
              arith::CeilDivUIOp, arith::FloorDivSIOp>(op) &&
         op.getResult(0).getType().isIntOrIndexOrFloat();
}

void warp::flattenRegions(Operation *root, SelectionRules &used) {
  root->walk([&](OnOp on) {
    auto ops = on.getBody()->without_terminator();
    if (!llvm::hasNItemsOrLess(ops, maxFlattenedOps) ||
        !llvm::all_of(ops, isCheap))
      return;
    used.insert(SelectionRule::FlattenRegion);
    IRRewriter rewriter(on);
    Operation *yield = on.getBody()->getTerminator();
    rewriter.inlineBlockBefore(on.getBody(), on);
    rewriter.replaceOp(on, yield->getOperands());
    yield->erase();
  });
}
