//===- Lowering.cpp - From rows to warps ----------------------------------===//

#include "Row.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "warp/Analysis/Checker.h"
#include "warp/Dialect/Builders.h"

using namespace mlir;
using namespace row;

/// A multiple of every warp width, as `!warp.lanes<all>` needs.
static constexpr int blockThreads = 128;

/// Moves the body of `function` into a new kernel, and gives its handle.
static Value makeKernel(OpBuilder &b, func::FuncOp function) {
  Location loc = function.getLoc();
  auto kernel = gpu::GPUFuncOp::create(b, loc, function.getName(),
                                       function.getFunctionType());
  kernel->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), b.getUnitAttr());
  kernel.setKnownBlockSize({{blockThreads, 1, 1}});
  kernel.getBody().takeBody(function.getBody());
  function.erase();
  IRRewriter rewriter(b);
  kernel.walk([&](func::ReturnOp op) {
    rewriter.setInsertionPoint(op);
    rewriter.replaceOpWithNewOp<gpu::ReturnOp>(op);
  });

  rewriter.setInsertionPointToStart(&kernel.front());
  Type all = warp::LanesType::get(b.getContext(), warp::LaneSet::all());
  return warp::EntryOp::create(rewriter, loc, all);
}

/// Each lane combines its share of the columns, and the warp their totals.
template <typename Combine, typename Reduction>
static Value lowerReduction(OpBuilder &b, Reduction op, Value handle,
                            warp::CombiningKind kind) {
  Location loc = op.getLoc();
  auto toIndex = [&](Value number) {
    return arith::IndexCastUIOp::create(b, loc, b.getIndexType(), number);
  };
  Value lane = toIndex(warp::RankOp::create(b, loc, handle));
  Value width = toIndex(warp::SizeOp::create(b, loc, handle));
  Value columns = memref::DimOp::create(b, loc, op.getMatrix(), 1);
  Value identity = arith::ConstantOp::create(
      b, loc, warp::getScanIdentity(kind, op.getType()));
  auto share = scf::ForOp::create(
      b, loc, lane, columns, width, identity,
      [&](OpBuilder &b, Location loc, Value column, ValueRange total) {
        Value element = memref::LoadOp::create(b, loc, op.getMatrix(),
                                               ValueRange{op.getRow(), column});
        Value next = Combine::create(b, loc, total[0], element);
        scf::YieldOp::create(b, loc, next);
      });
  return warp::ReduceOp::create(b, loc, kind, handle, share.getResult(0))
      .getResult(0);
}

/// One lane stores for the warp.
static LogicalResult lowerStore(OpBuilder &b, StoreOp op, Value handle) {
  return warp::buildGuarded(
      b, op.getLoc(), handle, warp::LaneSet::lane0(),
      [&](OpBuilder &b, Location loc, Value lane0) -> SmallVector<Value> {
        memref::StoreOp::create(b, loc, op.getValue(), op.getVector(),
                                op.getRow());
        return {};
      });
}

/// Lowers the ops for which lanes work together.
static LogicalResult lowerCollectives(Value handle) {
  IRRewriter rewriter(handle.getContext());
  WalkResult result = handle.getParentRegion()->walk([&](Operation *op) {
    rewriter.setInsertionPoint(op);
    if (auto sum = dyn_cast<SumOp>(op)) {
      rewriter.replaceOp(
          op, lowerReduction<arith::AddFOp>(rewriter, sum, handle,
                                            warp::CombiningKind::Add));
    } else if (auto maximum = dyn_cast<MaximumOp>(op)) {
      rewriter.replaceOp(
          op, lowerReduction<arith::MaximumFOp>(rewriter, maximum, handle,
                                                warp::CombiningKind::MaximumF));
    } else if (auto store = dyn_cast<StoreOp>(op)) {
      if (failed(lowerStore(rewriter, store, handle)))
        return WalkResult::interrupt();
      rewriter.eraseOp(op);
    }
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}

static void lowerIndexing(ModuleOp module) {
  IRRewriter b(module.getContext());
  module.walk([&](IndexOp op) {
    b.setInsertionPoint(op);
    Value thread = gpu::GlobalIdOp::create(b, op.getLoc(), gpu::Dimension::x);
    Value width = gpu::SubgroupSizeOp::create(b, op.getLoc(), IntegerAttr());
    b.replaceOpWithNewOp<arith::DivUIOp>(op, thread, width);
  });
  module.walk([&](ExistsOp op) {
    b.setInsertionPoint(op);
    Value rows = memref::DimOp::create(b, op.getLoc(), op.getMatrix(), 0);
    b.replaceOpWithNewOp<arith::CmpIOp>(op, arith::CmpIPredicate::ult,
                                        op.getRow(), rows);
  });
}

LogicalResult row::lowerToWarp(ModuleOp module) {
  module.getContext()
      ->loadDialect<gpu::GPUDialect, memref::MemRefDialect, scf::SCFDialect,
                    warp::WarpDialect>();
  auto functions = llvm::to_vector(module.getOps<func::FuncOp>());
  auto b = OpBuilder::atBlockEnd(module.getBody());
  auto kernels = gpu::GPUModuleOp::create(b, module.getLoc(), "kernels");
  b.setInsertionPointToEnd(kernels.getBody());
  for (func::FuncOp function : functions) {
    if (function.isExternal() || function.getNumResults() ||
        !SymbolTable::symbolKnownUseEmpty(function, module))
      return emitError(function.getLoc(), "a function needs a body, returns "
                                          "nothing, and cannot be called");
    if (failed(lowerCollectives(makeKernel(b, function))))
      return failure();
  }
  // The checker takes the remaining `row` ops at their word.
  if (failed(warp::checkModule(module)))
    return failure();
  lowerIndexing(module);
  return success();
}
