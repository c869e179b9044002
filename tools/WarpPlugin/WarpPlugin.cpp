//===- WarpPlugin.cpp - The dialect and its passes in a stock mlir-opt ----===//

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "warp/Pipelines/Pipelines.h"
#include "llvm/Config/llvm-config.h"

using namespace mlir;

/// The passes come with the dialect, so that one flag is enough.
extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Warp", LLVM_VERSION_STRING,
          [](DialectRegistry *registry) { warp::registerAll(*registry); }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Warp", LLVM_VERSION_STRING,
          warp::registerPassesAndPipelines};
}
