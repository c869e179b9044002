//===- ModuleToBinary.cpp - Replacing gpu.module with gpu.binary ----------===//

#include "warp/Conversion/Binary.h"
#include "warp/Conversion/Passes.h"

namespace mlir::warp {
#define GEN_PASS_DEF_WARPMODULETOBINARY
#include "warp/Conversion/Passes.h.inc"
} // namespace mlir::warp

using namespace mlir;
using namespace mlir::warp;

static LogicalResult replaceWithBinary(gpu::GPUModuleOp module,
                                       StringRef formatName) {
  FailureOr<Chip> chip = getTargetChip(module);
  if (failed(chip))
    return failure();
  llvm::Expected<OutputFormat> format = parseOutputFormat(formatName, *chip);
  if (!format)
    return emitError(module.getLoc(), llvm::toString(format.takeError()));
  if (*format == OutputFormat::LLVM)
    return emitError(module.getLoc(), "a 'gpu.binary' cannot hold LLVM IR as "
                                      "text; use 'warp-compile --emit llvm'");
  FailureOr<std::string> code = serializeModule(module, *format);
  if (failed(code))
    return failure();

  auto kind = gpu::CompilationTarget::Binary;
  if (*format == OutputFormat::Assembly)
    kind = gpu::CompilationTarget::Assembly;
  else if (*format == OutputFormat::Fatbin)
    kind = gpu::CompilationTarget::Fatbin;
  auto target = dyn_cast<gpu::TargetAttrInterface>(module.getTargetsAttr()[0]);
  if (!target)
    return emitError(module.getLoc(), "the target's interface is not "
                                      "registered; call 'warp::registerAll'");
  Attribute object = target.createObject(
      module, SmallVector<char, 0>(code->begin(), code->end()),
      gpu::TargetOptions({}, {}, {}, {}, kind));

  OpBuilder builder(module);
  gpu::BinaryOp::create(builder, module.getLoc(), module.getName(),
                        module.getOffloadingHandlerAttr(), ArrayRef(object));
  module.erase();
  return success();
}

namespace {
struct ModuleToBinaryPass
    : warp::impl::WarpModuleToBinaryBase<ModuleToBinaryPass> {
  using Base::Base;

  void runOnOperation() override {
    WalkResult result = getOperation().walk([&](gpu::GPUModuleOp module) {
      if (markedOnly && !isMarkedForCompiling(module))
        return WalkResult::advance();
      // The pipelines convert only the root's own modules to LLVM.
      if (markedOnly && module->getParentOp() != getOperation())
        return WalkResult(emitError(module.getLoc(),
                                    "this 'gpu.module' is in a nested module; "
                                    "run the pipeline on that module"));
      return WalkResult(replaceWithBinary(module, format));
    });
    if (result.wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
