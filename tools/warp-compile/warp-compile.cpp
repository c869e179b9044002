//===- warp-compile.cpp - One step from source to device code -------------===//

#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "warp/Conversion/Binary.h"
#include "warp/Pipelines/Pipelines.h"
#include "warp/Support/Output.h"
#include "warp/Support/Source.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace mlir::warp;
namespace cl = llvm::cl;

namespace {
struct Options {
  cl::OptionCategory category{"warp-compile options"};
  cl::opt<std::string> input{cl::Positional, cl::Required, cl::desc("FILE"),
                             cl::cat(category)};
  cl::opt<std::string> target{"target", cl::Required, cl::value_desc("CHIP"),
                              cl::desc("The chip, such as sm_90 or gfx942"),
                              cl::cat(category)};
  cl::opt<std::string> emit{
      "emit", cl::init("asm"), cl::value_desc("FORMAT"),
      cl::desc("ptx, cubin, fatbin, hsaco, asm (the default) or llvm"),
      cl::cat(category)};
  cl::opt<unsigned> width{
      "width", cl::value_desc("N"),
      cl::desc("Lanes in a warp, on a chip that has both 32 and 64"),
      cl::cat(category)};
  cl::opt<std::string> module{
      "module", cl::value_desc("NAME"),
      cl::desc("The gpu.module to compile, if the file has several"),
      cl::cat(category)};
  cl::opt<std::string> output{"o", cl::init("-"), cl::value_desc("OUT"),
                              cl::desc("The output file"), cl::cat(category)};
};
} // namespace

static LogicalResult fail(const Twine &message) {
  llvm::WithColor::error(llvm::errs(), "warp-compile") << message << "\n";
  return failure();
}

static FailureOr<gpu::GPUModuleOp> pickModule(ModuleOp root, StringRef name) {
  SmallVector<StringRef> names;
  SmallVector<gpu::GPUModuleOp> matches;
  for (auto module : root.getOps<gpu::GPUModuleOp>()) {
    names.push_back(module.getName());
    if (name.empty() || module.getName() == name)
      matches.push_back(module);
  }
  if (matches.size() == 1)
    return matches.front();
  if (names.empty())
    return emitError(root.getLoc(),
                     "the file has no 'gpu.module' or 'gpu.launch' to compile");
  return emitError(root.getLoc())
         << "choose one of the file's modules with --module: "
         << llvm::join(names, ", ");
}

static LogicalResult compile(const Options &options) {
  llvm::Expected<Chip> chip = lookUpChip(options.target);
  if (!chip)
    return fail(llvm::toString(chip.takeError()));
  llvm::Expected<OutputFormat> format = parseOutputFormat(options.emit, *chip);
  if (!format)
    return fail(llvm::toString(format.takeError()));
  if (*format >= OutputFormat::Binary && options.output == "-" &&
      llvm::outs().is_displayed())
    return fail("name a file for the binary with -o");
  std::unique_ptr<llvm::MemoryBuffer> source =
      readSource(options.input, llvm::errs());
  if (!source)
    return failure();

  DialectRegistry registry;
  registerAll(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(source), SMLoc());
  SourceMgrDiagnosticHandler handler(sources, &context);
  OwningOpRef<ModuleOp> root = parseSourceFile<ModuleOp>(sources, &context);
  if (!root)
    return failure();

  PassManager passes(&context);
  buildLLVMPipeline(passes, chip->name, options.width);
  if (failed(passes.run(*root)))
    return failure();
  FailureOr<gpu::GPUModuleOp> module = pickModule(*root, options.module);
  if (failed(module))
    return failure();
  FailureOr<std::string> code = serializeModule(*module, *format);
  if (failed(code))
    return failure();
  return writeOutput(options.output, *code, llvm::errs());
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  exitCleanlyOnBackEndErrors();
  Options options;
  cl::HideUnrelatedOptions(options.category);
  cl::ParseCommandLineOptions(
      argc, argv,
      "Checks a kernel and compiles it for an NVIDIA or AMD chip\n");
  return failed(compile(options)) ? EXIT_FAILURE : EXIT_SUCCESS;
}
