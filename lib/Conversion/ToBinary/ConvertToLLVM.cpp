//===- ConvertToLLVM.cpp - From selected code to LLVM ops -----------------===//

#include "PrepareForLLVM.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMInterface.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/GPUToROCDL/GPUToROCDLPass.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MathToROCDL/MathToROCDL.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/DialectConversion.h"
#include "warp/Conversion/Binary.h"
#include "warp/Conversion/Passes.h"
#include "warp/Dialect/Kernels.h"

namespace mlir::warp {
#define GEN_PASS_DEF_WARPCONVERTTOLLVM
#include "warp/Conversion/Passes.h.inc"
} // namespace mlir::warp

using namespace mlir;
using namespace mlir::warp;

/// Upstream's conversion for AMD also knows LLVM's math intrinsics, and prefers
/// some that the back end cannot compile.
static LogicalResult callAMDMathLibrary(gpu::GPUModuleOp module) {
  MLIRContext *context = module.getContext();
  LLVMTypeConverter converter(context);
  RewritePatternSet patterns(context);
  populateMathToROCDLConversionPatterns(converter, patterns, std::nullopt);
  ConversionTarget target(*context);
  target.addLegalDialect<LLVM::LLVMDialect, ROCDL::ROCDLDialect,
                         vector::VectorDialect>();
  return applyPartialConversion(module, target, std::move(patterns));
}

static void addConversions(OpPassManager &passes, Vendor vendor,
                           StringRef chip) {
  passes.addPass(createLowerAffinePass());
  passes.addPass(createSCFToControlFlowPass());
  if (vendor == Vendor::NVIDIA) {
    passes.addPass(createConvertGpuOpsToNVVMOps());
  } else {
    ConvertGpuOpsToROCDLOpsOptions options;
    options.chipset = chip;
    options.runtime = gpu::amd::Runtime::HIP;
    passes.addPass(createConvertGpuOpsToROCDLOps(options));
  }
  // What the vendors' libraries leave, such as bit counts.
  passes.addPass(createConvertMathToLLVMPass());
  passes.addPass(createReconcileUnrealizedCastsPass());
}

/// Upstream gives each `func.func` a twin for calls from C, and sends calls of
/// an external function to that twin's name.
static void removeCWrappers(gpu::GPUModuleOp module,
                            ArrayRef<StringRef> names) {
  SymbolTable symbols(module);
  for (StringRef name : names) {
    auto twin =
        symbols.lookup<LLVM::LLVMFuncOp>(("_mlir_ciface_" + name).str());
    auto function = symbols.lookup<LLVM::LLVMFuncOp>(name);
    if (!twin || !function)
      continue;
    if (twin.isExternal()) {
      function.eraseBody();
      function.setLinkage(LLVM::Linkage::External);
    }
    symbols.erase(twin);
  }
}

static void annotate(LLVM::LLVMFuncOp function, Vendor vendor, bool isPrivate) {
  // Without this, LLVM may move a call that holds a collective into a branch.
  function.setConvergent(true);
  if (!function->hasAttr(gpu::GPUDialect::getKernelFuncAttrName())) {
    if (isPrivate && !function.isExternal())
      function.setLinkage(LLVM::Linkage::Internal);
    return;
  }
  if (vendor == Vendor::NVIDIA) {
    // The checker relies on the exact size, but upstream writes a maximum.
    if (Attribute size =
            function->removeAttr(NVVM::NVVMDialect::getMaxntidAttrName()))
      function->setAttr(NVVM::NVVMDialect::getReqntidAttrName(), size);
  } else if (!function->hasAttr("rocdl.flat_work_group_size")) {
    // Upstream's default would refuse blocks of more than 256 threads.
    function->setAttr(
        "rocdl.flat_work_group_size",
        StringAttr::get(function.getContext(), "1," + Twine(maxBlockThreads)));
  }
}

/// Upstream would blame the whole function for a value of a foreign type that
/// crosses a branch.
static LogicalResult checkBranchResults(gpu::GPUModuleOp module,
                                        StringRef chip) {
  auto isForeign = [](Type type) {
    Dialect &dialect = type.getDialect();
    return isa<TensorType, OpaqueType>(type) ||
           (!isa<BuiltinDialect, LLVM::LLVMDialect, gpu::GPUDialect>(dialect) &&
            !dialect.getRegisteredInterface<ConvertToLLVMPatternInterface>());
  };
  WalkResult result =
      module.walk([&](RegionBranchOpInterface op) -> WalkResult {
        for (Type type : op->getResultTypes())
          if (isForeign(type))
            return emitError(op.getLoc()) << "a value of type " << type
                                          << " cannot be compiled for " << chip;
        return WalkResult::advance();
      });
  return failure(result.wasInterrupted());
}

/// Refuses what would make the translation fail obscurely or LLVM abort.
static LogicalResult checkConverted(gpu::GPUModuleOp module, Vendor vendor,
                                    StringRef chip) {
  StringRef own = vendor == Vendor::NVIDIA ? "nvvm" : "rocdl";
  Operation *culprit = nullptr;
  module.getBodyRegion().walk([&](Operation *op) {
    StringRef dialect = op->getName().getDialectNamespace();
    // A cast that is left stands next to the real cause.
    if (dialect != "llvm" && dialect != own &&
        (!culprit || isa<UnrealizedConversionCastOp>(culprit)))
      culprit = op;
  });
  if (!culprit)
    return success();
  return emitError(culprit->getLoc())
         << "'" << culprit->getName() << "' cannot be compiled for " << chip;
}

namespace {
struct ConvertToLLVMPass
    : warp::impl::WarpConvertToLLVMBase<ConvertToLLVMPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    OpPassManager passes(gpu::GPUModuleOp::getOperationName());
    addConversions(passes, Vendor::NVIDIA, "");
    addConversions(passes, Vendor::AMD, "");
    passes.getDependentDialects(registry);
  }

  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
    if (markedOnly && !isMarkedForCompiling(module))
      return;
    FailureOr<Chip> chip = getTargetChip(module);
    if (failed(chip) || failed(convert(module, *chip)))
      signalPassFailure();
  }

  LogicalResult convert(gpu::GPUModuleOp module, const Chip &chip) {
    DenseSet<StringAttr> privateNames;
    for (auto symbol : module.getOps<SymbolOpInterface>()) {
      if (symbol.isPrivate())
        privateNames.insert(symbol.getNameAttr());
      if (getStatedBlockSize(symbol) && !getKnownBlockShape(symbol))
        return emitError(symbol.getLoc())
               << "a block has 1 to " << maxBlockThreads << " threads";
    }
    auto functionNames =
        llvm::map_to_vector(module.getOps<func::FuncOp>(),
                            [](func::FuncOp op) { return op.getSymName(); });
    OpPassManager passes(gpu::GPUModuleOp::getOperationName());
    addConversions(passes, chip.vendor, chip.name);
    if (failed(checkBranchResults(module, chip.name)) ||
        failed(prepareForLLVM(module, chip.vendor)))
      return failure();
    if ((chip.vendor == Vendor::AMD && failed(callAMDMathLibrary(module))) ||
        failed(runPipeline(passes, module)) ||
        failed(checkConverted(module, chip.vendor, chip.name)))
      return failure();
    removeCWrappers(module, functionNames);
    for (auto function : module.getOps<LLVM::LLVMFuncOp>())
      annotate(function, chip.vendor,
               privateNames.contains(function.getSymNameAttr()));
    return success();
  }
};
} // namespace
