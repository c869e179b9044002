//===- Compile.cpp - One call from a module to device code ----------------===//

#include "warp/Pipelines/Compile.h"

#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/Timing.h"
#include "warp/Conversion/Binary.h"
#include "warp/Dialect/WarpDialect.h"
#include "warp/Pipelines/Pipelines.h"

using namespace mlir;
using namespace mlir::warp;

/// A module that the user names, or the only one, is compiled whatever it holds
/// and whatever target it had.
static void claimModule(ModuleOp root, StringRef name) {
  auto modules = root.getOps<gpu::GPUModuleOp>();
  for (gpu::GPUModuleOp module : modules) {
    bool isOnlyCode =
        llvm::hasSingleElement(modules) &&
        !root.walk([](gpu::LaunchOp) { return WalkResult::interrupt(); })
             .wasInterrupted();
    if (module.getName() != name && !isOnlyCode)
      continue;
    module.removeTargetsAttr();
    module->setAttr(WarpDialect::compileAttrName,
                    UnitAttr::get(root.getContext()));
  }
}

static FailureOr<gpu::GPUModuleOp> pickModule(ModuleOp root, StringRef name) {
  SmallVector<StringRef> names;
  SmallVector<gpu::GPUModuleOp> matches;
  for (auto module : root.getOps<gpu::GPUModuleOp>()) {
    names.push_back(module.getName());
    if (name.empty() ? isMarkedForCompiling(module) : module.getName() == name)
      matches.push_back(module);
  }
  if (matches.size() == 1)
    return matches.front();
  if (names.empty())
    return emitError(root.getLoc(),
                     "the file has no 'gpu.module' or 'gpu.launch' to compile");
  return emitError(root.getLoc())
         << "choose one of the file's modules with --module: "
         << llvm::join(names, ", ");
}

FailureOr<std::string> warp::compileModule(ModuleOp module,
                                           const CompileOptions &options) {
  llvm::Expected<Chip> chip = lookUpChip(options.chip);
  if (!chip)
    return emitError(module.getLoc(), llvm::toString(chip.takeError()));
  llvm::Expected<OutputFormat> format =
      parseOutputFormat(options.format, *chip);
  if (!format)
    return emitError(module.getLoc(), llvm::toString(format.takeError()));
  // Unlike parsed IR, what a builder made has not been verified.
  if (failed(verify(module)))
    return failure();

  TimingScope untimed;
  TimingScope &timing = options.timing ? *options.timing : untimed;
  OwningOpRef<ModuleOp> root = module.clone();
  claimModule(*root, options.module);
  PassManager passes(module.getContext());
  passes.enableTiming(timing);
  buildLLVMPipeline(passes, chip->name, options.width, options.optimize);
  if (failed(passes.run(*root)))
    return failure();
  FailureOr<gpu::GPUModuleOp> code = pickModule(*root, options.module);
  if (failed(code))
    return failure();
  TimingScope backEnd = timing.nest("LLVM and the assembler");
  return serializeModule(*code, *format);
}
