//===- Simplify.cpp - Removing collectives on uniform values --------------===//

#include "warp/Analysis/Checker.h"
#include "warp/Analysis/Uniformity.h"
#include "warp/Transforms/Passes.h"

namespace mlir::warp {
#define GEN_PASS_DEF_WARPSIMPLIFY
#include "warp/Transforms/Passes.h.inc"
} // namespace mlir::warp

using namespace mlir;
using namespace mlir::warp;

/// Whether `op` gives back its one value when all its lanes agree on it.
static bool keepsUniformValue(Operation *op) {
  if (auto shuffle = dyn_cast<ShuffleOp>(op))
    return !shuffle.getFallback();
  if (isa<ReduceOp, BlockReduceOp>(op)) {
    std::optional<CombiningKind> kind =
        cast<CombiningOpInterface>(op).getKind();
    return kind && isIdempotent(*kind);
  }
  return isa<BroadcastOp, AssumeUniformOp, VoteOp, BlockBroadcastOp,
             BlockVoteOp>(op);
}

void warp::removeUniformCollectives(Operation *root,
                                    ArrayRef<unsigned> widths) {
  DeviceCode code(root);
  HandleAnalysis handles(code);
  std::deque<UniformityAnalysis> analyses;
  for (unsigned width : widths)
    analyses.emplace_back(code, handles, width);

  SmallVector<Operation *> redundant;
  for (const Routine &routine : code.getRoutines())
    routine.walk([&](Operation *op) {
      if (!keepsUniformValue(op))
        return;
      Scope scope{op->hasTrait<BlockWide>()
                      ? nullptr
                      : handles.lookup(op->getOperand(0))};
      unsigned pinned = routine.getPinnedWidth();
      if (llvm::all_of(analyses, [&](UniformityAnalysis &analysis) {
            return (pinned && pinned != analysis.getWidth()) ||
                   analysis.isUniform(op->getOperand(1), scope);
          }))
        redundant.push_back(op);
    });

  for (Operation *op : redundant) {
    op->getResult(0).replaceAllUsesWith(op->getOperand(1));
    op->erase();
  }
}

namespace {
struct SimplifyPass : warp::impl::WarpSimplifyBase<SimplifyPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    getCheckerDialects(registry);
  }

  void runOnOperation() override {
    if (failed(checkModule(getOperation(), {/*width=*/0, /*warnings=*/false})))
      return signalPassFailure();
    removeUniformCollectives(getOperation(), getClaimedWidths(0));
  }
};
} // namespace
