//===- Structure.cpp - Bringing control flow into scf form ----------------===//

#include "warp/Analysis/Structure.h"

#include "LiftBranches.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Transforms/DialectConversion.h"
#include "warp/Analysis/Checker.h"
#include "warp/Analysis/DeviceCode.h"

using namespace mlir;
using namespace mlir::warp;

static bool needsStructuring(const Routine &routine) {
  return routine.hasAffineOps || routine.hasBranches;
}

bool warp::needsStructuring(const DeviceCode &code) {
  return llvm::any_of(code.getRoutines(), [](const Routine &routine) {
    return ::needsStructuring(routine);
  });
}

/// Upstream expands `floordiv` and `mod` into selects, which hide that they
/// only pick bits when the divisor is a power of two.
static Value expand(OpBuilder &builder, Location loc, AffineExpr expr,
                    ValueRange dims, ValueRange symbols) {
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  auto constant = binary ? dyn_cast<AffineConstantExpr>(binary.getRHS())
                         : AffineConstantExpr();
  bool isByPowerOfTwo = constant && constant.getValue() > 0 &&
                        llvm::isPowerOf2_64(constant.getValue());
  auto operand = [&](AffineExpr part) {
    return expand(builder, loc, part, dims, symbols);
  };
  auto index = [&](int64_t number) {
    return arith::ConstantIndexOp::create(builder, loc, number);
  };
  AffineExprKind kind = expr.getKind();
  bool isArithmetic =
      kind == AffineExprKind::Add || kind == AffineExprKind::Mul;
  if (!isArithmetic && (!isByPowerOfTwo || kind == AffineExprKind::CeilDiv))
    return affine::expandAffineExpr(builder, loc, expr, dims, symbols);

  Value lhs = operand(binary.getLHS());
  Value rhs = lhs && isArithmetic ? operand(binary.getRHS()) : lhs;
  if (!rhs)
    return {};
  if (kind == AffineExprKind::Add)
    return arith::AddIOp::create(builder, loc, lhs, rhs);
  if (kind == AffineExprKind::Mul)
    return arith::MulIOp::create(builder, loc, lhs, rhs);
  if (kind == AffineExprKind::Mod)
    return arith::AndIOp::create(builder, loc, lhs,
                                 index(constant.getValue() - 1));
  return arith::ShRSIOp::create(builder, loc, lhs,
                                index(llvm::Log2_64(constant.getValue())));
}

/// Upstream's canonical form of `x mod c` may be `x - (x floordiv c) * c`.
static AffineExpr restoreMod(AffineMap map) {
  AffineExpr result = map.getResult(0);
  map.getResult(0).walk([&](AffineExpr part) {
    auto quotient = dyn_cast<AffineBinaryOpExpr>(part);
    if (part.getKind() != AffineExprKind::FloorDiv || !part.isPureAffine())
      return WalkResult::advance();
    AffineExpr mod = quotient.getLHS() % quotient.getRHS();
    AffineExpr rest =
        simplifyAffineExpr(result - mod, map.getNumDims(), map.getNumSymbols());
    if (!isa<AffineConstantExpr>(rest))
      return WalkResult::advance();
    result = mod + rest;
    return WalkResult::interrupt();
  });
  return result;
}

static LogicalResult lowerApply(affine::AffineApplyOp op,
                                PatternRewriter &rewriter) {
  AffineMap map = op.getAffineMap();
  Value value = expand(rewriter, op.getLoc(), restoreMod(map),
                       op.getOperands().take_front(map.getNumDims()),
                       op.getOperands().drop_front(map.getNumDims()));
  if (!value)
    return failure();
  rewriter.replaceOp(op, value);
  return success();
}

/// Lowers the affine ops that upstream can; the others stay unknown ops.
static LogicalResult lowerAffine(Operation *routine) {
  MLIRContext *context = routine->getContext();
  RewritePatternSet patterns(context);
  patterns.add(lowerApply, /*benefit=*/2);
  populateAffineToStdConversionPatterns(patterns);
  populateAffineToVectorConversionPatterns(patterns);
  ConversionTarget target(*context);
  target.addLegalDialect("arith", "memref", "scf", "vector");
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  return applyPartialConversion(routine, target, std::move(patterns), config);
}

LogicalResult warp::structureControlFlow(Operation *root) {
  SmallVector<const Routine *> routines;
  DeviceCode code(root);
  for (const Routine &routine : code.getRoutines())
    if (::needsStructuring(routine))
      routines.push_back(&routine);
  if (routines.empty())
    return success();

  DialectRegistry dialects;
  getCheckerDialects(dialects);
  for (StringRef name : dialects.getDialectNames())
    if (!root->getContext()->getLoadedDialect(name))
      dialects.getDialectAllocator(name)(root->getContext());
  // Inner routines go first, since work on an outer one may move them.
  for (const Routine *routine : llvm::reverse(routines))
    if ((routine->hasAffineOps && failed(lowerAffine(routine->op))) ||
        (routine->hasBranches && failed(liftBranches(routine->op))))
      return failure();
  return success();
}
