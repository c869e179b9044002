//===- Loader.cpp - From a module to a kernel that can run ----------------===//

#include "warp/Simulator/Loader.h"

#include "mlir/Pass/PassManager.h"
#include "warp/Analysis/Checker.h"
#include "warp/Conversion/Passes.h"
#include "warp/Dialect/Kernels.h"
#include "warp/Dialect/WarpOps.h"
#include "warp/Pipelines/Pipelines.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::warp;

static std::string getQualifiedName(gpu::GPUFuncOp kernel) {
  auto module = cast<gpu::GPUModuleOp>(kernel->getParentOp());
  return (module.getName() + "::" + kernel.getName()).str();
}

static FailureOr<gpu::GPUFuncOp> findKernel(ModuleOp module,
                                            const sim::LoadOptions &options) {
  StringRef name = options.kernel;
  name.consume_front("@");
  SmallVector<std::string> names;
  SmallVector<gpu::GPUFuncOp> matches;
  module.walk([&](gpu::GPUFuncOp function) {
    if (!function.isKernel())
      return;
    names.push_back(getQualifiedName(function));
    if (name.empty() || name == function.getName() || name == names.back())
      matches.push_back(function);
  });
  if (matches.size() == 1)
    return matches.front();
  if (names.empty())
    return emitError(
        module.getLoc(),
        "there is no 'gpu.func' marked 'kernel' and no 'gpu.launch'");
  std::string problem = matches.empty()
                            ? "no kernel is named '" + name.str() + "'"
                            : "there are several kernels";
  return emitError(module.getLoc(), problem + "; give " + options.kernelOption +
                                        " one of " + llvm::join(names, ", "));
}

static bool usesWarpDialect(ModuleOp module) {
  auto isOurs = [](Type type) { return isa<WarpDialect>(type.getDialect()); };
  WalkResult found = module.walk([&](Operation *op) {
    bool uses = isa_and_present<WarpDialect>(op->getDialect()) ||
                llvm::any_of(op->getOperandTypes(), isOurs);
    return uses ? WalkResult::interrupt() : WalkResult::advance();
  });
  return found.wasInterrupted();
}

/// Replaces the warp ops with instructions of `chip`.
static FailureOr<sim::Target> selectFor(const Chip &chip, ModuleOp module,
                                        const sim::LoadOptions &options) {
  FailureOr<unsigned> width = resolveWidth(module, chip, options.width);
  if (failed(width))
    return failure();
  // A kernel that is written in such instructions runs as it stands.
  if (usesWarpDialect(module)) {
    PassManager passes(module.getContext());
    buildSelectionPipeline(passes, chip.name, *width, options.optimize);
    if (failed(passes.run(module)))
      return failure();
  }
  return sim::Target{*width, chip};
}

static unsigned getDefaultWidth(gpu::GPUFuncOp kernel) {
  Value handle = getRootHandle(kernel);
  unsigned pinned = handle ? getPinnedWidth(handle.getType()) : 0;
  return pinned ? pinned : sim::Target().width;
}

FailureOr<sim::Executable> sim::loadKernel(ModuleOp module,
                                           const LoadOptions &options) {
  // Selection gives the warnings itself.
  CheckOptions check{options.width, /*warnings=*/!options.chip};
  if (!options.isUnchecked && failed(checkModule(module, check)))
    return failure();
  if (failed(prepareModule(module)))
    return failure();
  FailureOr<Target> target = Target{options.width, std::nullopt};
  if (options.chip)
    target = selectFor(*options.chip, module, options);
  if (failed(target))
    return failure();
  FailureOr<gpu::GPUFuncOp> kernel = findKernel(module, options);
  if (failed(kernel))
    return failure();
  if (!target->width)
    target->width = getDefaultWidth(*kernel);
  return Executable::translate(*kernel, *target);
}
