//===- Workbench.cpp - A context, its errors and its passes ---------------===//

#include "Workbench.h"

#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassRegistry.h"
#include "warp/Pipelines/Pipelines.h"

using namespace mlir;
using namespace mlir::warp;
using namespace mlir::warp::fuzz;

static std::string describe(Diagnostic &diag, StringRef severity) {
  std::string text;
  if (auto loc = diag.getLocation()->findInstanceOf<FileLineColLoc>())
    text = "line " + std::to_string(loc.getLine()) + ": ";
  return (text + severity + ": " + diag.str() + "\n").str();
}

Workbench::Workbench() {
  DialectRegistry registry;
  registerAll(registry);
  context.appendDialectRegistry(registry);
  context.printOpOnDiagnostic(false);
  // Canonicalization has the patterns of all loaded dialects, so a result would
  // otherwise depend on the programs that came before.
  for (StringRef name : {"warp", "affine", "cf", "dlti", "func", "gpu", "index",
                         "math", "memref", "nvvm", "rocdl", "scf", "vector"})
    context.getOrLoadDialect(name);
  context.getDiagEngine().registerHandler([this](Diagnostic &diag) {
    if (diag.getSeverity() != DiagnosticSeverity::Error)
      return;
    std::string report = describe(diag, "error");
    for (Diagnostic &note : diag.getNotes())
      report += describe(note, "note");
    errors.push_back({diag.str(), report});
  });
}

OwningOpRef<ModuleOp> Workbench::parse(StringRef source) {
  return parseSourceString<ModuleOp>(
      source, ParserConfig(&context, /*verifyAfterParse=*/false), "input");
}

LogicalResult Workbench::runPasses(StringRef pipeline, ModuleOp module) {
  std::unique_ptr<PassManager> &passes = pipelines[pipeline];
  if (!passes) {
    passes =
        std::make_unique<PassManager>(&context, ModuleOp::getOperationName());
    if (failed(parsePassPipeline(pipeline, *passes)))
      llvm::report_fatal_error("unknown passes: " + pipeline);
  }
  return passes->run(module);
}

std::string fuzz::print(ModuleOp module, OpPrintingFlags flags) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  module.print(stream, flags.assumeVerified());
  return text;
}
