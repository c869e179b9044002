//===- Compiler.h - C API for parsing, checking and compiling -----*- C -*-===//
//
// Errors and warnings go to the diagnostic handlers of the context. In every
// struct of options, a zero means the default.
//
//===----------------------------------------------------------------------===//

#ifndef WARP_C_COMPILER_H
#define WARP_C_COMPILER_H

#include "mlir-c/IR.h"

// NOLINTBEGIN(modernize-use-using)
#ifdef __cplusplus
extern "C" {
#endif

/// The release, such as "0.1.0".
MLIR_CAPI_EXPORTED MlirStringRef warpGetVersion(void);

/// Adds the warp dialect, upstream's dialects, and all that lowering needs.
MLIR_CAPI_EXPORTED void warpRegisterAllDialects(MlirDialectRegistry registry);

/// Makes the project's passes and upstream's known to `mlirParsePassPipeline`.
/// It may be called more than once.
MLIR_CAPI_EXPORTED void warpRegisterAllPasses(void);

/// A context with everything registered and no threads of its own. One thread
/// at a time may use it. Free it with `mlirContextDestroy`.
MLIR_CAPI_EXPORTED MlirContext warpContextCreate(void);

/// Reads and verifies text or bytecode, within the input limits of the tools.
/// Locations get the file name `name`. Null on an error.
MLIR_CAPI_EXPORTED MlirModule warpModuleParse(MlirContext context,
                                              MlirStringRef source,
                                              MlirStringRef name);

/// Verifies `module` and checks every rule, at the widths that it claims and,
/// unless that is 0, at `width`.
MLIR_CAPI_EXPORTED MlirLogicalResult warpModuleCheck(MlirModule module,
                                                     unsigned width);

/// Verifies `module`, then changes it with passes as `warp-opt --pass-pipeline`
/// names them. The outer "builtin.module(...)" may be left out.
MLIR_CAPI_EXPORTED MlirLogicalResult
warpModuleRunPasses(MlirModule module, MlirStringRef pipeline);

MLIR_CAPI_EXPORTED intptr_t warpGetNumChips(void);
/// Empty if there is no chip at `position`.
MLIR_CAPI_EXPORTED MlirStringRef warpGetChipName(intptr_t position);

typedef struct WarpCompileOptions {
  /// Such as "sm_90" or "gfx942". It has no default.
  MlirStringRef chip;
  /// "ptx", "cubin", "fatbin", "hsaco", "asm" or "llvm"; by default a fatbin or
  /// an hsaco.
  MlirStringRef format;
  /// The `gpu.module` to compile, if there are several.
  MlirStringRef module;
  /// Lanes in a warp; by default the code's pin, else the chip's usual width.
  unsigned width;
  /// Leaves warp ops as they are written, like `-O0`.
  bool unoptimized;
} WarpCompileOptions;

/// Checks `module` and compiles a copy of it. On success, `callback` gets the
/// whole output in one call.
MLIR_CAPI_EXPORTED MlirLogicalResult
warpModuleCompile(MlirModule module, const WarpCompileOptions *options,
                  MlirStringCallback callback, void *userData);

/// LLVM ends the process when a kernel names an intrinsic that the chip lacks.
/// After this call `warpModuleCompile` and `warpModuleRunPasses` report an
/// error instead, and leak what they had allocated. It takes LLVM's one fatal
/// error handler, so it is for the owner of the process to call.
MLIR_CAPI_EXPORTED void warpRecoverFromBackEndErrors(void);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-use-using)

#endif // WARP_C_COMPILER_H
