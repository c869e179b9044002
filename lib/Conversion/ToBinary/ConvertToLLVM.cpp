//===- ConvertToLLVM.cpp - From selected code to LLVM ops -----------------===//

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/GPUToROCDL/GPUToROCDLPass.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MathToROCDL/MathToROCDL.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/VectorToSCF/VectorToSCF.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "warp/Conversion/Binary.h"
#include "warp/Conversion/Passes.h"
#include "warp/Dialect/Kernels.h"

namespace mlir::warp {
#define GEN_PASS_DEF_WARPCONVERTTOLLVM
#include "warp/Conversion/Passes.h.inc"
} // namespace mlir::warp

using namespace mlir;
using namespace mlir::warp;

/// Upstream calls NVIDIA's math library for these, though each is one
/// instruction, so they would not compile without a CUDA toolkit.
template <typename From, typename To>
static LogicalResult useIntrinsic(From op, PatternRewriter &rewriter) {
  if (!LLVM::isCompatibleType(op.getType()))
    return failure();
  rewriter.replaceOpWithNewOp<To>(op, op.getLhs(), op.getRhs());
  return success();
}

/// Rewrites the ops that upstream's conversions to LLVM do not take. None of
/// the patterns moves an op.
static LogicalResult expandOps(gpu::GPUModuleOp module) {
  RewritePatternSet patterns(module.getContext());
  patterns.add(useIntrinsic<arith::MaxNumFOp, LLVM::MaxNumOp>);
  patterns.add(useIntrinsic<arith::MinNumFOp, LLVM::MinNumOp>);
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  math::populateExpansionPatterns(patterns, {"clampf"});
  memref::populateExpandStridedMetadataPatterns(patterns);
  populateVectorToSCFConversionPatterns(
      patterns, VectorTransferToSCFOptions().enableFullUnroll());
  vector::populateVectorBitCastLoweringPatterns(patterns);
  vector::populateVectorBroadcastLoweringPatterns(patterns);
  vector::populateVectorContractLoweringPatterns(
      patterns, vector::VectorContractLowering::OuterProduct);
  vector::populateVectorFromElementsUnrollPatterns(patterns);
  vector::populateVectorToElementsUnrollPatterns(patterns);
  vector::populateVectorInsertExtractStridedSliceTransforms(patterns);
  vector::populateVectorInterleaveLoweringPatterns(patterns);
  vector::populateVectorMaskMaterializationPatterns(
      patterns, /*force32BitVectorIndices=*/false);
  vector::populateVectorMaskOpLoweringPatterns(patterns);
  vector::populateVectorMultiReductionLoweringPatterns(
      patterns, vector::VectorMultiReductionLowering::InnerParallel);
  vector::populateVectorRankReducingFMAPattern(patterns);
  vector::populateVectorShapeCastLoweringPatterns(patterns);
  vector::populateVectorStepLoweringPatterns(patterns);
  vector::populateVectorTransferLoweringPatterns(patterns,
                                                 /*maxTransferRank=*/1);
  vector::populateVectorTransposeLoweringPatterns(
      patterns, vector::VectorTransposeLowering::EltWise);
  return applyPatternsGreedily(
      module, std::move(patterns),
      GreedyRewriteConfig().setRegionSimplificationLevel(
          GreedySimplifyRegionLevel::Disabled));
}

/// Whether the memory of `alloca` may be used by a later iteration of a loop.
static bool mayOutliveIteration(memref::AllocaOp alloca) {
  Operation *scope =
      alloca->getParentWithTrait<OpTrait::AutomaticAllocationScope>();
  auto loop = alloca->getParentOfType<LoopLikeOpInterface>();
  return loop && scope->isProperAncestor(loop) &&
         !llvm::all_of(alloca->getUses(), [](OpOperand &use) {
           Operation *user = use.getOwner();
           if (isa<memref::StoreOp, vector::StoreOp>(user))
             return use.getOperandNumber() == 1;
           return isa<memref::LoadOp, vector::LoadOp>(user);
         });
}

/// LLVM takes an `alloca` outside the entry block for a dynamic one, which
/// stays out of registers and which NVPTX cannot always compile.
static void hoistAllocas(gpu::GPUModuleOp module) {
  for (auto function : module.getOps<FunctionOpInterface>()) {
    SmallVector<memref::AllocaOp> allocas;
    function.walk([&](memref::AllocaOp alloca) {
      if (!alloca->getNumOperands() && !mayOutliveIteration(alloca))
        allocas.push_back(alloca);
    });
    for (memref::AllocaOp alloca : allocas)
      if (alloca != &function.front().front())
        alloca->moveBefore(&function.front().front());
  }
}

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
  void getDependentDialects(DialectRegistry &registry) const override {
    OpPassManager passes(gpu::GPUModuleOp::getOperationName());
    addConversions(passes, Vendor::NVIDIA, "");
    addConversions(passes, Vendor::AMD, "");
    passes.getDependentDialects(registry);
  }

  void runOnOperation() override {
    gpu::GPUModuleOp module = getOperation();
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
    OpPassManager passes(gpu::GPUModuleOp::getOperationName());
    addConversions(passes, chip.vendor, chip.name);
    if (failed(expandOps(module)))
      return emitError(module.getLoc(), "the vector ops could not be expanded");
    hoistAllocas(module);
    if ((chip.vendor == Vendor::AMD && failed(callAMDMathLibrary(module))) ||
        failed(runPipeline(passes, module)) ||
        failed(checkConverted(module, chip.vendor, chip.name)))
      return failure();
    for (auto function : module.getOps<LLVM::LLVMFuncOp>())
      annotate(function, chip.vendor,
               privateNames.contains(function.getSymNameAttr()));
    return success();
  }
};
} // namespace
