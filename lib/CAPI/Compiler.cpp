//===- Compiler.cpp - C API for parsing, checking and compiling -----------===//

#include "warp-c/Compiler.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/Verifier.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"
#include "warp/Analysis/Checker.h"
#include "warp/Pipelines/Compile.h"
#include "warp/Pipelines/Pipelines.h"
#include "warp/Support/Chip.h"
#include "warp/Support/Source.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/SourceMgr.h"

#include <csetjmp>
#include <mutex>

using namespace mlir;
using namespace mlir::warp;

//===----------------------------------------------------------------------===//
// Back-end errors
//===----------------------------------------------------------------------===//

namespace {
struct RecoveryPoint {
  std::jmp_buf jump;
  Location loc;
};
} // namespace

static thread_local RecoveryPoint *recoveryPoint = nullptr;

// LLVM's CrashRecoveryContext jumps in the same way, but works only after it
// has taken the signal handlers of the process.
void warpRecoverFromBackEndErrors() {
  llvm::remove_fatal_error_handler();
  llvm::install_fatal_error_handler([](void *, const char *reason, bool) {
    if (!recoveryPoint) {
      llvm::errs() << "LLVM ERROR: " << reason << "\n";
      return;
    }
    emitError(recoveryPoint->loc) << "LLVM cannot compile this: " << reason;
    std::longjmp(recoveryPoint->jump, 1);
  });
}

static LogicalResult runRecoverably(Location loc,
                                    function_ref<LogicalResult()> work) {
  RecoveryPoint point{{}, loc};
  llvm::SaveAndRestore outer(recoveryPoint, &point);
  const void *stackTrace = llvm::SavePrettyStackState();
  if (setjmp(point.jump) == 0)
    return work();
  llvm::RestorePrettyStackState(stackTrace);
  return failure();
}

//===----------------------------------------------------------------------===//
// Registration
//===----------------------------------------------------------------------===//

MlirStringRef warpGetVersion() { return wrap(StringRef(WARP_VERSION)); }

void warpRegisterAllDialects(MlirDialectRegistry registry) {
  registerAll(*unwrap(registry));
}

void warpRegisterAllPasses() {
  static std::once_flag once;
  std::call_once(once, [] {
    // The host may have registered either set through C++.
    if (!PassInfo::lookup("convert-gpu-to-rocdl"))
      registerAllPasses();
    if (!PassInfo::lookup("warp-check"))
      registerPassesAndPipelines();
  });
}

MlirContext warpContextCreate() {
  DialectRegistry registry;
  registerAll(registry);
  auto *context = new MLIRContext(registry, MLIRContext::Threading::DISABLED);
  context->printOpOnDiagnostic(false);
  return wrap(context);
}

intptr_t warpGetNumChips() { return static_cast<intptr_t>(getChips().size()); }

MlirStringRef warpGetChipName(intptr_t position) {
  bool exists = position >= 0 && position < warpGetNumChips();
  return wrap(exists ? getChips()[position].name : "");
}

//===----------------------------------------------------------------------===//
// Modules
//===----------------------------------------------------------------------===//

MlirModule warpModuleParse(MlirContext context, MlirStringRef source,
                           MlirStringRef name) {
  std::string problem;
  llvm::raw_string_ostream errors(problem);
  std::unique_ptr<llvm::MemoryBuffer> buffer = checkSource(
      llvm::MemoryBuffer::getMemBufferCopy(unwrap(source), unwrap(name)),
      errors);
  if (!buffer) {
    // It reads "NAME[:LINE:COLUMN]: error: REASON".
    auto [place, reason] =
        StringRef(problem).substr(name.length).split(": error: ");
    auto [lineText, columnText] = place.substr(1).split(':');
    unsigned line = 0, column = 0;
    llvm::to_integer(lineText, line);
    llvm::to_integer(columnText, column);
    emitError(FileLineColLoc::get(unwrap(context), unwrap(name), line, column),
              reason.rtrim());
    return {nullptr};
  }
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(buffer), SMLoc());
  return wrap(parseSourceFile<ModuleOp>(sources, unwrap(context)).release());
}

MlirLogicalResult warpModuleCheck(MlirModule module, unsigned width) {
  ModuleOp root = unwrap(module);
  return wrap(success(succeeded(verifyWidthOption(root.getLoc(), width)) &&
                      succeeded(verify(root)) &&
                      succeeded(checkModule(root, {width}))));
}

MlirLogicalResult warpModuleRunPasses(MlirModule module,
                                      MlirStringRef pipeline) {
  warpRegisterAllPasses();
  ModuleOp root = unwrap(module);
  StringRef text = unwrap(pipeline).trim();
  if (text.count('(') > maxSourceNesting)
    return wrap(emitError(root.getLoc())
                << "the pipeline has more than " << maxSourceNesting
                << " nested pipelines");
  if (text.starts_with("builtin.module(") && text.ends_with(")"))
    text = text.drop_front(strlen("builtin.module(")).drop_back();

  std::string problem;
  llvm::raw_string_ostream errors(problem);
  PassManager passes(root.getContext());
  if (failed(parsePassPipeline(text.str(), passes, errors)))
    return wrap(emitError(root.getLoc())
                << "cannot read the pipeline: " << StringRef(problem).trim());
  if (failed(verify(root)))
    return mlirLogicalResultFailure();
  return wrap(runRecoverably(root.getLoc(), [&] { return passes.run(root); }));
}

MlirLogicalResult warpModuleCompile(MlirModule module,
                                    const WarpCompileOptions *options,
                                    MlirStringCallback callback,
                                    void *userData) {
  ModuleOp root = unwrap(module);
  CompileOptions compile;
  compile.chip = unwrap(options->chip);
  compile.format = unwrap(options->format);
  compile.module = unwrap(options->module);
  compile.width = options->width;
  compile.optimize = !options->unoptimized;
  if (failed(verify(root)))
    return mlirLogicalResultFailure();
  return wrap(runRecoverably(root.getLoc(), [&] {
    FailureOr<std::string> code = compileModule(root, compile);
    if (succeeded(code))
      callback(wrap(StringRef(*code)), userData);
    return LogicalResult(code);
  }));
}
