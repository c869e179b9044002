//===- WarpToGPU.cpp - The pass that lowers warp ops for any back end -----===//

#include "Lowering.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "warp/Analysis/Checker.h"
#include "warp/Analysis/Structure.h"
#include "warp/Conversion/Passes.h"

namespace mlir::warp {
#define GEN_PASS_DEF_CONVERTWARPTOGPU
#include "warp/Conversion/Passes.h.inc"
} // namespace mlir::warp

using namespace mlir;
using namespace mlir::warp;

namespace {
struct WarpToGPUPass : warp::impl::ConvertWarpToGPUBase<WarpToGPUPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    getCheckerDialects(registry);
    registry.insert<gpu::GPUDialect, math::MathDialect>();
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(checkModule(module, {width, /*warnings=*/false})) ||
        failed(structureControlFlow(module)))
      return signalPassFailure();

    std::unique_ptr<LaneTarget> first =
        createPortableTarget(width ? width : 32);
    std::unique_ptr<LaneTarget> second = createPortableTarget(64);
    SmallVector<const LaneTarget *, 2> targets = {first.get()};
    if (!width)
      targets.push_back(second.get());
    SelectionRules usedRules;
    if (failed(lowerWarpOps(module, targets, usedRules)))
      signalPassFailure();
  }
};
} // namespace
