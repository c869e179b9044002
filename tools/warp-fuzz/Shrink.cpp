//===- Shrink.cpp - Makes a failing program small -------------------------===//

#include "Shrink.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Transforms/RegionUtils.h"
#include "warp/Dialect/WarpOps.h"

using namespace mlir;
using namespace mlir::warp;
using namespace mlir::warp::fuzz;

// Each step tries its variant number `choice` on an op, and fails if it has no
// such variant. None touches what keeps threads out of each other's memory.

static bool keepsThreadsApart(Operation *op) {
  return llvm::any_of(op->getUses(), [&](OpOperand &use) {
    return isa<memref::AtomicRMWOp, memref::StoreOp>(use.getOwner()) &&
           use.getOperandNumber() > 0;
  });
}

/// Erases `op`. An operand or the constant 1 stands in for each result.
static LogicalResult eraseOp(Operation *op, unsigned choice) {
  if (op->hasTrait<OpTrait::IsTerminator>() || keepsThreadsApart(op) ||
      isa<ModuleOp, gpu::GPUModuleOp, gpu::GPUFuncOp, gpu::LaunchOp>(op) ||
      choice > op->getNumOperands() ||
      (isa<arith::ConstantOp>(op) && !op->use_empty()))
    return failure();
  if (auto function = dyn_cast<func::FuncOp>(op);
      function && function.getName() == "host")
    return failure();
  OpBuilder builder(op);
  for (Value result : op->getResults()) {
    Type type = result.getType();
    if (result.use_empty())
      continue;
    if (choice > 0 && op->getOperand(choice - 1).getType() == type)
      result.replaceAllUsesWith(op->getOperand(choice - 1));
    else if (choice == 0 && type.isIntOrIndex())
      result.replaceAllUsesWith(arith::ConstantOp::create(
          builder, op->getLoc(), builder.getIntegerAttr(type, 1)));
    else
      return failure();
  }
  op->erase();
  return success();
}

/// Runs one region of `op` in its place.
static LogicalResult keepRegion(Operation *op, unsigned choice) {
  if (!isa<scf::IfOp, scf::IndexSwitchOp, scf::ForOp, scf::ExecuteRegionOp,
           OnOp>(op) ||
      choice >= op->getNumRegions() || !op->getRegion(choice).hasOneBlock())
    return failure();
  SmallVector<Value> arguments;
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    arguments.push_back(loop.getLowerBound());
    llvm::append_range(arguments, loop.getInitArgs());
  }
  IRRewriter rewriter(op);
  Block &body = op->getRegion(choice).front();
  Operation *yield = body.getTerminator();
  rewriter.inlineBlockBefore(&body, op, arguments);
  rewriter.replaceOp(op, yield->getOperands());
  rewriter.eraseOp(yield);
  return success();
}

/// Erases a merge and its split, and keeps the values of one side.
static LogicalResult eraseSplit(Operation *op, unsigned choice) {
  auto merge = dyn_cast<MergeOp>(op);
  auto split = merge ? merge.getLhs().getDefiningOp<DivergeOp>() : DivergeOp();
  if (!split || split != merge.getRhs().getDefiningOp() || choice > 1)
    return failure();
  merge.getResult().replaceAllUsesWith(split.getHandle());
  merge.getValues().replaceAllUsesWith(choice ? merge.getLhsValues()
                                              : merge.getRhsValues());
  merge.erase();
  if (!split->use_empty())
    return failure();
  split.erase();
  return success();
}

/// Always takes one side of a branch between blocks.
static LogicalResult keepSuccessor(Operation *op, unsigned choice) {
  auto branch = dyn_cast<cf::CondBranchOp>(op);
  // The true side of a loop leads back, and would never end.
  if (!branch || choice > 0)
    return failure();
  IRRewriter rewriter(op);
  Region *region = op->getParentRegion();
  rewriter.replaceOpWithNewOp<cf::BranchOp>(op, branch.getFalseDest(),
                                            branch.getFalseOperands());
  (void)eraseUnreachableBlocks(rewriter, *region);
  return success();
}

/// Joins a block to its only predecessor.
static LogicalResult joinBlocks(Operation *op, unsigned choice) {
  auto branch = dyn_cast<cf::BranchOp>(op);
  if (!branch || choice > 0 || !branch.getDest()->getSinglePredecessor())
    return failure();
  IRRewriter rewriter(op);
  Block *from = op->getBlock();
  Block *to = branch.getDest();
  SmallVector<Value> arguments(branch.getDestOperands());
  op->erase();
  rewriter.mergeBlocks(to, from, arguments);
  return success();
}

static SmallVector<Operation *> listOps(ModuleOp module) {
  SmallVector<Operation *> ops;
  module->walk<WalkOrder::PreOrder>([&](Operation *op) { ops.push_back(op); });
  return ops;
}

std::string fuzz::shrink(Workbench &bench, StringRef text,
                         function_ref<bool(const std::string &)> stillFails) {
  constexpr unsigned maxChoices = 4;
  std::string best = text.str();
  OwningOpRef<ModuleOp> module = bench.parse(best);
  // IR that does not verify can be neither printed nor changed safely.
  if (!module || failed(verify(*module))) {
    bench.takeErrors();
    return best;
  }

  auto tryAt = [&](size_t position) {
    for (auto step :
         {eraseOp, keepRegion, eraseSplit, keepSuccessor, joinBlocks})
      for (unsigned choice : llvm::seq(maxChoices)) {
        OwningOpRef<ModuleOp> smaller = module->clone();
        bool isValid = succeeded(step(listOps(*smaller)[position], choice)) &&
                       succeeded(verify(*smaller));
        bench.takeErrors();
        if (!isValid || !stillFails(print(*smaller)))
          continue;
        module = std::move(smaller);
        best = print(*module);
        return true;
      }
    return false;
  };
  // Backwards, so that an op's users go before it is tried.
  for (bool changed = true; std::exchange(changed, false);)
    for (size_t position = listOps(*module).size(); position-- > 0;)
      changed |= position < listOps(*module).size() && tryAt(position);
  return best;
}
