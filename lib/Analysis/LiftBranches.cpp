//===- LiftBranches.cpp - From `cf` branches to `scf` ---------------------===//
//
// Upstream lifts any graph of blocks, in quadratic time. So the two-way
// branches whose sides meet again at once, early exits among them, are folded
// here first.
//
//===----------------------------------------------------------------------===//

#include "LiftBranches.h"

#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "mlir/Transforms/RegionUtils.h"
#include "warp/Dialect/Rules.h"
#include "warp/Dialect/WarpOps.h"
#include "llvm/ADT/PostOrderIterator.h"

using namespace mlir;
using namespace mlir::warp;

/// For upstream's lifting, which may also nest once per block.
static constexpr unsigned maxBlocks = 2048;
/// Each early exit nests the code after it, and walks of the IR recurse.
static constexpr unsigned maxDepth = 2048;

//===----------------------------------------------------------------------===//
// Handles that cross blocks
//===----------------------------------------------------------------------===//

/// Lifting yields a value that is used outside the loop or branch that it is
/// made in, and a handle must not be yielded. So this gives `use` another name
/// for the same lanes, from its own block or an earlier one, while there is
/// one.
static void renameHandle(OpOperand *use, Region &region) {
  Block *home = region.findAncestorBlockInRegion(*use->getOwner()->getBlock());
  while (Operation *maker = use->get().getDefiningOp()) {
    Block *block = maker->getBlock();
    if (block == home || block->getParent() != &region || block->isEntryBlock())
      return;
    if (isa<TileOp, EraseOp>(maker) && !isa<MergeOp>(use->getOwner())) {
      Operation *view = OpBuilder(use->getOwner()).clone(*maker);
      use->set(view->getResult(0));
      use = &view->getOpOperand(0);
      continue;
    }
    auto merge = dyn_cast<MergeOp>(maker);
    auto split =
        merge ? merge.getLhs().getDefiningOp<DivergeOp>() : DivergeOp();
    if (!split || split != merge.getRhs().getDefiningOp())
      return;
    use->set(split.getHandle());
  }
}

static bool isYielded(Value handle) {
  return llvm::any_of(handle.getUsers(), [](Operation *user) {
    return user->hasTrait<OpTrait::IsTerminator>();
  });
}

/// Returns the handles of the later blocks, which lifting must not yield.
static SmallVector<Value> renameHandles(Region &region) {
  SmallVector<Value> made;
  for (Block &block : llvm::drop_begin(region))
    for (Operation &op : block)
      for (Value result : op.getResults())
        if (isHandle(result.getType()) && !isYielded(result))
          made.push_back(result);
  for (Value handle : made)
    for (OpOperand &use : llvm::make_early_inc_range(handle.getUses()))
      renameHandle(&use, region);
  return made;
}

static LogicalResult checkNotYielded(ArrayRef<Value> handles) {
  const Value *yielded = llvm::find_if(handles, isYielded);
  if (yielded == handles.end())
    return success();
  InFlightDiagnostic diag = emitRuleError(
      yielded->getDefiningOp(), Rule::Linear,
      "makes a handle inside a 'cf' loop or branch, and it is used outside");
  diag.attachNote() << "make it before the loop or branch, or again after it";
  return diag;
}

//===----------------------------------------------------------------------===//
// Two-way branches
//===----------------------------------------------------------------------===//

/// Lets equal returns go through one block, where early exits then meet.
static void shareReturn(Region &region, RewriterBase &rewriter) {
  SmallVector<Operation *> returns;
  for (Block &block : region)
    if (block.hasNoSuccessors())
      returns.push_back(&block.back());
  auto isLikeFirst = [&](Operation *op) {
    return op->getName() == returns[0]->getName() && op->getAttrs().empty() &&
           llvm::equal(op->getOperandTypes(), returns[0]->getOperandTypes());
  };
  if (returns.size() < 2 || !llvm::all_of(returns, isLikeFirst))
    return;

  Block &exit = region.emplaceBlock();
  for (Type type : returns[0]->getOperandTypes())
    exit.addArgument(type, returns[0]->getLoc());
  rewriter.setInsertionPointToEnd(&exit);
  rewriter.clone(*returns[0])->setOperands(exit.getArguments());
  for (Operation *op : returns) {
    rewriter.setInsertionPoint(op);
    cf::BranchOp::create(rewriter, op->getLoc(), &exit, op->getOperands());
    op->erase();
  }
}

namespace {
class BranchFolder {
public:
  explicit BranchFolder(RewriterBase &rewriter) : rewriter(rewriter) {}

  LogicalResult run(Region &region);

private:
  void absorbFollowers(Block *block);
  Block *findJoin(Block *target);
  void fold(cf::CondBranchOp branch, Block *join);

  RewriterBase &rewriter;
  /// How deep the folded branches in a block nest.
  DenseMap<Block *, unsigned> depths;
};
} // namespace

/// Takes in the blocks that only `block` leads to, by plain jumps.
void BranchFolder::absorbFollowers(Block *block) {
  while (auto jump = dyn_cast<cf::BranchOp>(block->back())) {
    Block *next = jump.getDest();
    if (next == block || !next->getSinglePredecessor())
      return;
    depths[block] = std::max(depths.lookup(block), depths.lookup(next));
    SmallVector<Value> arguments(jump.getDestOperands());
    jump.erase();
    rewriter.mergeBlocks(next, block, arguments);
  }
}

/// Where the side of a branch that starts at `target` meets other ways; null if
/// it branches again before.
Block *BranchFolder::findJoin(Block *target) {
  if (!target->getSinglePredecessor())
    return target;
  absorbFollowers(target);
  auto jump = dyn_cast<cf::BranchOp>(target->back());
  return jump ? jump.getDest() : nullptr;
}

void BranchFolder::fold(cf::CondBranchOp branch, Block *join) {
  rewriter.setInsertionPoint(branch);
  auto choice =
      scf::IfOp::create(rewriter, branch.getLoc(), join->getArgumentTypes(),
                        branch.getCondition(),
                        /*addThenBlock=*/true, /*addElseBlock=*/true);
  cf::BranchOp::create(rewriter, branch.getLoc(), join, choice.getResults());
  std::array<Block *, 2> targets = {branch.getTrueDest(),
                                    branch.getFalseDest()};
  std::array<SmallVector<Value>, 2> passed = {
      llvm::to_vector_of<Value>(branch.getTrueOperands()),
      llvm::to_vector_of<Value>(branch.getFalseOperands())};
  branch.erase();

  unsigned depth = 1;
  for (auto [target, values, region] :
       llvm::zip_equal(targets, passed, choice->getRegions())) {
    Block *body = &region.front();
    if (target != join) {
      depth = std::max(depth, depths.lookup(target) + 1);
      rewriter.mergeBlocks(target, body, values);
      values.assign(body->back().operand_begin(), body->back().operand_end());
      body->back().erase();
    }
    rewriter.setInsertionPointToEnd(body);
    scf::YieldOp::create(rewriter, choice.getLoc(), values);
  }
  depths[choice->getBlock()] = depth;
}

LogicalResult BranchFolder::run(Region &region) {
  // Inner branches go first. A fold removes only blocks that its own block
  // dominates, which are earlier in this order, and moves each op once.
  for (Block *block : llvm::to_vector(llvm::post_order(&region.front()))) {
    auto branch = dyn_cast<cf::CondBranchOp>(block->back());
    Block *join = branch ? findJoin(branch.getTrueDest()) : nullptr;
    if (!join || join != findJoin(branch.getFalseDest()))
      continue;
    Location loc = branch.getLoc();
    fold(branch, join);
    if (depths[block] > maxDepth)
      return emitError(loc) << "branches and early exits nest deeper than the "
                               "limit of "
                            << maxDepth;
  }
  for (Block &block : region)
    if (!block.getSinglePredecessor())
      absorbFollowers(&block);
  return success();
}

//===----------------------------------------------------------------------===//
// Any other graph
//===----------------------------------------------------------------------===//

namespace {
struct LiftToSCF : ControlFlowToSCFTransformation {
  /// Fills in for a value on the paths that do not use it. Upstream's poison
  /// would make every loop-carried value count as differing between lanes.
  Value getUndefValue(Location loc, OpBuilder &builder, Type type) override {
    if (type.isSignlessIntOrIndexOrFloat() || isa<VectorType>(type))
      if (TypedAttr zero = builder.getZeroAttr(type))
        return arith::ConstantOp::create(builder, loc, zero);
    return ControlFlowToSCFTransformation::getUndefValue(loc, builder, type);
  }

  FailureOr<Operation *> createUnreachableTerminator(Location loc,
                                                     OpBuilder &builder,
                                                     Region &region) override {
    if (!isa<func::FuncOp>(region.getParentOp()))
      return emitError(loc, "this loop has no way out, so it can never end");
    return ControlFlowToSCFTransformation::createUnreachableTerminator(
        loc, builder, region);
  }
};
} // namespace

/// Moves the `arith` op of `value`, and those before it, to the entry block if
/// all else that they need is there. `fuel` bounds the search.
static bool hoistToEntry(Value value, Region &region, unsigned &fuel) {
  Block *block = value.getParentBlock();
  if (block->getParent() != &region || block->isEntryBlock())
    return true;
  Operation *op = value.getDefiningOp();
  if (!op || fuel == 0 ||
      !isa_and_present<arith::ArithDialect>(op->getDialect()) || !isPure(op))
    return false;
  --fuel;
  if (!llvm::all_of(op->getOperands(), [&](Value operand) {
        return hoistToEntry(operand, region, fuel);
      }))
    return false;
  op->moveBefore(region.front().getTerminator());
  return true;
}

/// A value that is used after its loop becomes a result of the loop, and so no
/// more uniform than the trip count, even if each trip computes the same.
static void hoistInvariants(Region &region) {
  SmallVector<Value> escaping;
  for (Block &block : llvm::drop_begin(region))
    for (Operation &op : block)
      if (op.getNumResults() == 1 &&
          llvm::any_of(op.getUsers(), [&](Operation *user) {
            return !block.findAncestorOpInBlock(*user);
          }))
        escaping.push_back(op.getResult(0));
  for (Value value : escaping) {
    unsigned fuel = 16;
    hoistToEntry(value, region, fuel);
  }
}

static LogicalResult liftRegion(Region &region) {
  IRRewriter rewriter(region.getContext());
  (void)eraseUnreachableBlocks(rewriter, region);
  SmallVector<Value> handles = renameHandles(region);
  shareReturn(region, rewriter);
  if (failed(BranchFolder(rewriter).run(region)))
    return failure();
  if (llvm::hasNItemsOrMore(region, maxBlocks + 1))
    return emitError(region.getLoc())
           << "a region has more than the limit of " << maxBlocks
           << " blocks in loops and tangled branches; use 'scf' for its "
              "control flow";
  hoistInvariants(region);
  LiftToSCF toSCF;
  DominanceInfo dominance;
  if (failed(transformCFGToSCF(region, toSCF, dominance)))
    return failure();
  return checkNotYielded(handles);
}

LogicalResult warp::liftBranches(Operation *routine) {
  SmallVector<Region *> regions;
  routine->walk([&](Region *region) {
    if (!region->empty() && !region->hasOneBlock())
      regions.push_back(region);
  });
  return success(llvm::all_of(
      regions, [](Region *region) { return succeeded(liftRegion(*region)); }));
}
