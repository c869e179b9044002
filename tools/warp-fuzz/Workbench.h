//===- Workbench.h - A context, its errors and its passes -------*- C++ -*-===//

#ifndef WARP_TOOLS_FUZZ_WORKBENCH_H
#define WARP_TOOLS_FUZZ_WORKBENCH_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::warp::fuzz {

/// What is too costly to set up anew for each program.
class Workbench {
public:
  struct Error {
    std::string message;
    /// The message and its notes, each on a line with its line number.
    std::string report;
  };

  Workbench();

  /// Parses text or bytecode, and does not verify it.
  OwningOpRef<ModuleOp> parse(StringRef source);

  /// Runs passes that are written as in `--pass-pipeline`.
  LogicalResult runPasses(StringRef pipeline, ModuleOp module);

  /// The errors since the last call. Warnings are dropped.
  std::vector<Error> takeErrors() { return std::exchange(errors, {}); }

  /// From now on, no code of the fuzzer runs for an error but an empty handler.
  void dropErrors() {
    context.getDiagEngine().registerHandler([](Diagnostic &) {});
  }

private:
  MLIRContext context{MLIRContext::Threading::DISABLED};
  llvm::StringMap<std::unique_ptr<PassManager>> pipelines;
  std::vector<Error> errors;
};

std::string print(ModuleOp module, OpPrintingFlags flags = {});

} // namespace mlir::warp::fuzz

#endif // WARP_TOOLS_FUZZ_WORKBENCH_H
