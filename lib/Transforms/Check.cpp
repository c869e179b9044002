//===- Check.cpp - The checker as a pass ----------------------------------===//

#include "warp/Analysis/Checker.h"
#include "warp/Transforms/Passes.h"

namespace mlir::warp {
#define GEN_PASS_DEF_WARPCHECK
#include "warp/Transforms/Passes.h.inc"
} // namespace mlir::warp

using namespace mlir;
using namespace mlir::warp;

namespace {
struct CheckPass : warp::impl::WarpCheckBase<CheckPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    getCheckerDialects(registry);
  }

  void runOnOperation() override {
    if (failed(checkModule(getOperation(), {width})))
      return signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace
