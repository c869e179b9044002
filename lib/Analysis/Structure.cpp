//===- Structure.cpp - Bringing control flow into scf form ----------------===//

#include "warp/Analysis/Structure.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/RegionUtils.h"
#include "warp/Analysis/Checker.h"
#include "warp/Analysis/DeviceCode.h"

using namespace mlir;
using namespace mlir::warp;

static bool isAffine(Operation *op) {
  return op->getName().getDialectNamespace() == "affine";
}

static bool hasSeveralBlocks(Region &region) {
  return !region.empty() && !region.hasOneBlock();
}

static bool needsStructuring(const Routine &routine) {
  bool found = hasSeveralBlocks(routine.getBody());
  routine.walk([&](Operation *op) {
    found = found || isAffine(op) ||
            llvm::any_of(op->getRegions(), hasSeveralBlocks);
  });
  return found;
}

bool warp::needsStructuring(const DeviceCode &code) {
  return llvm::any_of(code.getRoutines(), [](const Routine &routine) {
    return ::needsStructuring(routine);
  });
}

/// Lowers the affine ops that upstream can; the others stay unknown ops.
static LogicalResult lowerAffine(Operation *routine) {
  MLIRContext *context = routine->getContext();
  RewritePatternSet patterns(context);
  populateAffineToStdConversionPatterns(patterns);
  populateAffineToVectorConversionPatterns(patterns);
  ConversionTarget target(*context);
  target.addLegalDialect("arith", "memref", "scf", "vector");
  return applyPartialConversion(routine, target, std::move(patterns));
}

static LogicalResult liftBranches(Operation *routine) {
  SmallVector<Region *> regions;
  routine->walk([&](Region *region) {
    if (hasSeveralBlocks(*region))
      regions.push_back(region);
  });
  IRRewriter rewriter(routine->getContext());
  ControlFlowToSCFTransformation toSCF;
  for (Region *region : regions) {
    (void)eraseUnreachableBlocks(rewriter, *region);
    DominanceInfo dominance;
    if (failed(transformCFGToSCF(*region, toSCF, dominance)))
      return failure();
  }
  return success();
}

LogicalResult warp::structureControlFlow(Operation *root) {
  SmallVector<Operation *> routines;
  DeviceCode code(root);
  for (const Routine &routine : code.getRoutines())
    if (::needsStructuring(routine))
      routines.push_back(routine.op);
  if (routines.empty())
    return success();

  DialectRegistry dialects;
  getCheckerDialects(dialects);
  for (StringRef name : dialects.getDialectNames())
    if (!root->getContext()->getLoadedDialect(name))
      dialects.getDialectAllocator(name)(root->getContext());
  // Inner routines go first, since work on an outer one may move them.
  for (Operation *routine : llvm::reverse(routines))
    if (failed(lowerAffine(routine)) || failed(liftBranches(routine)))
      return failure();
  return success();
}
