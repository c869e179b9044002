// Checks a kernel, runs it on the simulator, and prints its PTX.

#include "warp-c/Compiler.h"
#include "warp-c/Simulator.h"

#include <stdio.h>
#include <stdlib.h>

#define S mlirStringRefCreateFromCString

static const char *const source =
    "gpu.module @kernels {\n"
    "  gpu.func @sum(%data: memref<128xi32>) kernel\n"
    "      attributes {known_block_size = array<i32: 64, 1, 1>} {\n"
    "    %w = warp.entry : !warp.lanes<all>\n"
    "    %at = gpu.global_id x\n"
    "    %mine = memref.load %data[%at] : memref<128xi32>\n"
    "    %sum = warp.reduce add %w, %mine : !warp.lanes<all>, i32\n"
    "    memref.store %sum, %data[%at] : memref<128xi32>\n"
    "    gpu.return\n"
    "  }\n"
    "}\n";

/// The context has already printed why.
static void require(bool succeeded) {
  if (!succeeded)
    exit(EXIT_FAILURE);
}

static void print(MlirStringRef text, void *file) {
  fwrite(text.data, 1, text.length, file);
}

int main(void) {
  MlirContext context = warpContextCreate();
  MlirModule module = warpModuleParse(context, S(source), S("sum.mlir"));
  require(!mlirModuleIsNull(module));
  require(mlirLogicalResultIsSuccess(warpModuleCheck(module, /*width=*/0)));

  WarpLoadOptions load = {.width = 64};
  WarpExecutable kernel = warpExecutableCreate(module, &load);
  require(!warpExecutableIsNull(kernel));
  int32_t data[128];
  for (int i = 0; i < 128; ++i)
    data[i] = i;
  int64_t shape[] = {128};
  WarpArgument argument = {data, sizeof data, /*rank=*/1, shape, false};
  WarpLaunch launch = {.grid = {2}};
  require(mlirLogicalResultIsSuccess(
      warpExecutableRun(kernel, &launch, 1, &argument, NULL)));
  printf("sums: %d %d\n", data[0], data[64]);
  warpExecutableDestroy(kernel);

  WarpCompileOptions options = {.chip = S("sm_90"), .format = S("ptx")};
  require(mlirLogicalResultIsSuccess(
      warpModuleCompile(module, &options, print, stdout)));

  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  return EXIT_SUCCESS;
}
