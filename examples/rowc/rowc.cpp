//===- rowc.cpp - Compiles row-wise reductions for GPUs -------------------===//

#include "Row.h"
#include "mlir/Parser/Parser.h"
#include "warp/Pipelines/Compile.h"
#include "warp/Pipelines/Pipelines.h"
#include "warp/Support/Output.h"
#include "warp/Support/Source.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
namespace cl = llvm::cl;

/// Gives device code for `chip`, or without one the `warp` IR.
static FailureOr<std::string> translate(ModuleOp module, StringRef chip,
                                        StringRef format) {
  if (failed(row::lowerToWarp(module)))
    return failure();
  if (chip.empty()) {
    std::string text;
    llvm::raw_string_ostream(text) << module << "\n";
    return text;
  }
  warp::CompileOptions options;
  options.chip = chip;
  options.format = format;
  return warp::compileModule(module, options);
}

int main(int argc, char **argv) {
  cl::OptionCategory category("rowc options");
  cl::opt<std::string> input(cl::Positional, cl::Required, cl::desc("FILE"),
                             cl::cat(category));
  cl::opt<std::string> chip(
      "target", cl::cat(category),
      cl::desc("The chip; without one, print the warp IR"));
  cl::opt<std::string> format(
      "emit", cl::cat(category),
      cl::desc("ptx, cubin, fatbin, hsaco, asm or llvm"));
  cl::opt<std::string> output("o", cl::init("-"), cl::cat(category),
                              cl::desc("The output file"));
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv);

  DialectRegistry registry;
  warp::registerAll(registry);
  registry.insert<row::RowDialect>();
  MLIRContext context(registry);
  context.printOpOnDiagnostic(false);

  std::unique_ptr<llvm::MemoryBuffer> source =
      warp::readSource(input, llvm::errs());
  if (!source)
    return EXIT_FAILURE;
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(source), SMLoc());
  SourceMgrDiagnosticHandler handler(sources, &context);
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);
  if (!module)
    return EXIT_FAILURE;
  FailureOr<std::string> code = translate(*module, chip, format);
  if (failed(code) || failed(warp::writeOutput(output, *code, llvm::errs())))
    return EXIT_FAILURE;
  return EXIT_SUCCESS;
}
