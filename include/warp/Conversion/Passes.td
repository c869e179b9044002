//===- Passes.td - Passes out of the warp dialect ----------*- tablegen -*-===//

#ifndef WARP_CONVERSION_PASSES_TD
#define WARP_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def WarpSelect : Pass<"warp-select", "::mlir::ModuleOp"> {
  let summary = "Selects one chip's cross-lane instructions";
  let description = [{
    Checks the rules, outlines each `gpu.launch`, and replaces every warp op
    with `gpu` and `nvvm` or `rocdl` ops. Control flow stays structured. A mask
    becomes an integer as wide as the warp, and so does a function's handle: it
    is the group's lanes.

    Each `gpu.module` gets the chip as its target and the mark `warp.compile`.
    One with a target of another vendor is left alone, and so is one that does
    not use the dialect in a file that does.

    The new ops depend on which lanes run them. Run no pass that moves code
    across branches between this one and LLVM.
  }];
  let options = [
    Option<"chip", "chip", "std::string", "",
           "The chip, such as sm_90 or gfx942">,
    Option<"width", "width", "unsigned", "0",
           "Lanes in a warp; by default the code's pin, else the chip's usual">,
    Option<"optimize", "optimize", "bool", "true",
           "Rewrite warp ops together, and use what is known about their values">,
    Option<"reportRules", "report-rules", "bool", "false",
           "Remark on each selection rule that was used">,
    Option<"listRules", "list-rules", "bool", "false",
           "Remark on each selection rule that exists, and do nothing else">
  ];
}

def ConvertWarpToGPU : Pass<"convert-warp-to-gpu", "::mlir::ModuleOp"> {
  let summary = "Lowers to the `gpu` dialect alone, for other back ends";
  let description = [{
    Checks the rules and builds every collective from `gpu.shuffle`, with the
    same results as on the tuned path. That op needs the whole warp, so a
    collective that only part of a warp may run is an error, and so is
    `warp.sync`. Masks become `i64`, and `warp.ascribe` a `cf.assert`.

    Without `width`, portable code gets a version for 32 and one for 64 lanes,
    chosen by `gpu.subgroup_size`; it must not run at another size.

    `gpu.shuffle` is `Pure`, so upstream passes may sink it into a branch. Run
    this pass after all of those.
  }];
  let options = [
    Option<"width", "width", "unsigned", "0",
           "Lanes in a subgroup, from 4 to 64; the rules are checked for it">
  ];
}

defvar MarkedOnlyOption = Option<"markedOnly", "marked-only", "bool", "false",
    "Leave alone each `gpu.module` without the mark `warp.compile`">;

def WarpLowerKernelABI : Pass<"warp-lower-kernel-abi", "::mlir::ModuleOp"> {
  let summary = "Passes a memref to a kernel as a pointer and its dynamic sizes";
  let description = [{
    Upstream gives a kernel every field of a memref descriptor. After this pass
    it takes one pointer, then as `index` whichever of the offset, the sizes and
    the strides its type leaves open. Each `gpu.launch_func` is changed to match.
  }];
  let options = [MarkedOnlyOption];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::memref::MemRefDialect"];
}

def WarpConvertToLLVM : Pass<"warp-convert-to-llvm", "::mlir::gpu::GPUModuleOp"> {
  let summary = "Lowers a module that `--warp-select` has prepared to LLVM ops";
  let description = [{
    Runs upstream's conversions for the module's target. Then it marks functions
    as convergent, and writes each kernel's exact block size into it, so that a
    launch with another size fails on NVIDIA chips. An op that is left over is an
    error.
  }];
  let options = [MarkedOnlyOption];
}

def WarpModuleToBinary : Pass<"warp-module-to-binary", "::mlir::ModuleOp"> {
  let summary = "Compiles each `gpu.module` of LLVM ops to a `gpu.binary`";
  let description = [{
    Unlike upstream's `--gpu-module-to-binary`, it finds `ptxas`, `ld.lld` and
    the math libraries on its own, needs each only when the output does, and
    says what to install when one is missing.
  }];
  let options = [
    Option<"format", "format", "std::string", "",
           "ptx, cubin or fatbin (the default) on NVIDIA; asm or hsaco (the "
           "default) on AMD">,
    MarkedOnlyOption
  ];
}

#endif // WARP_CONVERSION_PASSES_TD
