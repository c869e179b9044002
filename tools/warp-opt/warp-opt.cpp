//===- warp-opt.cpp - Parses, checks and transforms warp IR ---------------===//

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "warp/Dialect/WarpDialect.h"

using namespace mlir;

int main(int argc, char **argv) {
  DialectRegistry registry;
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllPasses();
  registry.insert<warp::WarpDialect>();
  return asMainReturnCode(MlirOptMain(argc, argv, "warp-opt", registry));
}
