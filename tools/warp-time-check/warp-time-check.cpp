//===- warp-time-check.cpp - The stopwatch of benchmarks/checker.py -------===//
//
// Parses and checks one file, and prints the processor time of each step in
// milliseconds. MLIR's own timers read the wall clock, which counts other
// processes too.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Parser/Parser.h"
#include "warp/Analysis/Checker.h"
#include "warp/Dialect/WarpDialect.h"
#include "llvm/Support/FormatVariadic.h"

#include <ctime>

using namespace mlir;

static double getMilliseconds() { return 1e3 * std::clock() / CLOCKS_PER_SEC; }

int main(int argc, char **argv) {
  if (argc != 2) {
    llvm::errs() << "usage: warp-time-check FILE\n";
    return EXIT_FAILURE;
  }
  DialectRegistry registry;
  registry.insert<func::FuncDialect, gpu::GPUDialect, warp::WarpDialect>();
  warp::getCheckerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.loadAllAvailableDialects();

  double start = getMilliseconds();
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(argv[1], &context);
  double parsed = getMilliseconds();
  if (!module || failed(warp::checkModule(*module)))
    return EXIT_FAILURE;
  llvm::outs() << llvm::formatv("{0:F3} {1:F3}\n", parsed - start,
                                getMilliseconds() - parsed);
  return EXIT_SUCCESS;
}
