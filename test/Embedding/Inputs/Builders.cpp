//===- Builders.cpp - A kernel from the dialect's builders alone ----------===//
//
// Prints a kernel that writes one row for each builder, after the errors of
// some misuses. It links nothing but the dialect.
//
//===----------------------------------------------------------------------===//

#include "warp/Dialect/Builders.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/BuiltinOps.h"

using namespace mlir;
using namespace mlir::warp;

using Values = SmallVector<Value>;

static MergeOp expect(FailureOr<MergeOp> merge) {
  if (failed(merge))
    llvm::reportFatalInternalError("a correct split was refused");
  return *merge;
}

static Values buildSplits(OpBuilder &b, Location loc, Value all, Value value) {
  auto sum = [&](OpBuilder &b, Location loc, Value half) -> Values {
    return ReduceOp::create(b, loc, CombiningKind::Add, half, value)
        .getResults();
  };
  auto prefix = [&](OpBuilder &b, Location loc, Value half) -> Values {
    return ScanOp::create(b, loc, ScanMode::Inclusive, CombiningKind::Add, half,
                          value)
        .getResults();
  };
  Value three = arith::ConstantIntOp::create(b, loc, 3, 32);
  Value isSmall =
      arith::CmpIOp::create(b, loc, arith::CmpIPredicate::slt, value, three);
  auto nested = [&](OpBuilder &b, Location loc, Value half) -> Values {
    return expect(buildSplit(b, loc, half, isSmall, sum, prefix)).getValues();
  };

  MergeOp byParity =
      expect(buildSplit(b, loc, all, LaneSet::even(), sum, prefix));
  MergeOp twice =
      expect(buildGuarded(b, loc, all, LaneSet::odd(), nested, three));
  Value smallLanes = BallotOp::create(b, loc, twice.getResult(), isSmall);
  MergeOp byMask = expect(buildGuarded(b, loc, all, smallLanes, sum, value));
  return {byParity.getValues()[0], twice.getValues()[0], byMask.getValues()[0]};
}

static Values buildCombiners(OpBuilder &b, Location loc, Value all,
                             Value value) {
  // It does not commute, so the order of its arguments shows.
  auto last = [](OpBuilder &, Location, ValueRange,
                 ValueRange higher) -> Values { return higher; };
  Value one = arith::ConstantIntOp::create(b, loc, 1, 32);
  auto max = CombiningKind::MaxSI;
  auto exclusive = ScanMode::Exclusive;
  return {ReduceOp::create(b, loc, all, value, last).getResult(0),
          ScanOp::create(b, loc, exclusive, all, value, one, last).getResult(0),
          BlockReduceOp::create(b, loc, all, value, last).getResult(0),
          BlockScanOp::create(b, loc, exclusive, all, value, one, last)
              .getResult(0),
          BlockReduceOp::create(b, loc, max, all, value).getResult(0),
          BlockScanOp::create(b, loc, ScanMode::Inclusive, max, all, value)
              .getResult(0),
          ShuffleOp::create(b, loc, ShuffleMode::Xor, all, value, one)};
}

/// Whether each misuse fails and leaves the block as it was.
static bool refusesMisuse(OpBuilder &b, Location loc, Value all, Value value) {
  size_t before = b.getBlock()->getOperations().size();
  auto one = [&](OpBuilder &, Location, Value) -> Values { return {value}; };
  auto none = [](OpBuilder &, Location, Value) -> Values { return {}; };
  return failed(buildSplit(b, loc, all, LaneSet::even(), one, none)) &&
         failed(buildGuarded(b, loc, all, LaneSet::even(), one)) &&
         failed(buildGuarded(b, loc, all, LaneSet::all(), none)) &&
         failed(buildGuarded(b, loc, all, LaneSet(0xFF, 32), none)) &&
         failed(buildGuarded(b, loc, all, value, none)) &&
         failed(buildGuarded(b, loc, value, LaneSet::even(), none)) &&
         b.getBlock()->getOperations().size() == before;
}

int main() {
  MLIRContext context;
  context.loadDialect<gpu::GPUDialect, memref::MemRefDialect, WarpDialect>();
  OpBuilder b(&context);
  Location loc = b.getUnknownLoc();
  OwningOpRef<gpu::GPUModuleOp> module =
      gpu::GPUModuleOp::create(b, loc, "kernels");
  b.setInsertionPointToStart(module->getBody());
  Type rows = MemRefType::get({ShapedType::kDynamic, 64}, b.getI32Type());
  auto kernel =
      gpu::GPUFuncOp::create(b, loc, "built", b.getFunctionType(rows, {}));
  kernel->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), b.getUnitAttr());
  kernel.setKnownBlockSize({{64, 1, 1}});

  b.setInsertionPointToStart(&kernel.front());
  Value all = EntryOp::create(b, loc, LanesType::get(&context, LaneSet::all()));
  Value thread = gpu::ThreadIdOp::create(b, loc, gpu::Dimension::x);
  Value value = arith::IndexCastOp::create(b, loc, b.getI32Type(), thread);
  if (!refusesMisuse(b, loc, all, value))
    return EXIT_FAILURE;
  Values results = buildSplits(b, loc, all, value);
  results.append(buildCombiners(b, loc, all, value));
  for (auto [index, result] : llvm::enumerate(results)) {
    Value row =
        arith::ConstantIndexOp::create(b, loc, static_cast<int64_t>(index));
    memref::StoreOp::create(b, loc, result, kernel.getArgument(0),
                            ValueRange{row, thread});
  }
  gpu::ReturnOp::create(b, loc);
  llvm::outs() << *module << "\n";
  for (LaneSet set :
       {LaneSet::even(), LaneSet::odd(), LaneSet::lowHalf(),
        LaneSet::highHalf(), LaneSet::lane0(), LaneSet::notLane0()})
    llvm::outs() << "// " << set.str() << "\n";
  return EXIT_SUCCESS;
}
