//===- warp-run.cpp - Runs a kernel on the simulator ----------------------===//

#include "Options.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/DebugStringHelper.h"
#include "warp/Analysis/Checker.h"
#include "warp/Conversion/Passes.h"
#include "warp/Dialect/Kernels.h"
#include "warp/Dialect/WarpOps.h"
#include "warp/Pipelines/Pipelines.h"
#include "warp/Support/Output.h"
#include "warp/Support/Source.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::warp;

static LogicalResult refuse(const Twine &message) {
  llvm::errs() << "warp-run: error: " << message << "\n";
  return failure();
}

static std::string getQualifiedName(gpu::GPUFuncOp kernel) {
  auto module = cast<gpu::GPUModuleOp>(kernel->getParentOp());
  return (module.getName() + "::" + kernel.getName()).str();
}

static FailureOr<gpu::GPUFuncOp> findKernel(ModuleOp module, StringRef name) {
  name.consume_front("@");
  SmallVector<std::string> names;
  SmallVector<gpu::GPUFuncOp> matches;
  module.walk([&](gpu::GPUFuncOp function) {
    if (!function.isKernel())
      return;
    names.push_back(getQualifiedName(function));
    if (name.empty() || name == function.getName() || name == names.back())
      matches.push_back(function);
  });
  if (matches.size() == 1)
    return matches.front();
  if (names.empty())
    return refuse("the file has no 'gpu.func' marked 'kernel' and no "
                  "'gpu.launch'");
  std::string problem = matches.empty()
                            ? "no kernel is named '" + name.str() + "'"
                            : "there are several kernels";
  return refuse(problem + "; give --kernel one of " + llvm::join(names, ", "));
}

static FailureOr<sim::Launch> getLaunch(gpu::GPUFuncOp kernel,
                                        const RunOptions &options) {
  auto choose = [](std::optional<sim::Dim3> given,
                   std::optional<ArrayRef<int32_t>> known) {
    if (!given && known && known->size() == 3)
      llvm::copy(*known, given.emplace().begin());
    return given;
  };
  std::optional<sim::Dim3> block =
      choose(options.block, kernel.getKnownBlockSize());
  if (!block)
    return refuse("the kernel has no 'known_block_size'; give --block");
  sim::Launch launch;
  launch.block = *block;
  launch.grid =
      choose(options.grid, kernel.getKnownGridSize()).value_or(launch.grid);
  launch.maxSteps = options.maxSteps;
  return launch;
}

static FailureOr<std::vector<sim::Array>>
parseArguments(gpu::GPUFuncOp kernel, ArrayRef<std::string> specs) {
  ArrayRef<Type> types = kernel.getArgumentTypes();
  if (types.size() != specs.size())
    return refuse("the kernel has the type " +
                  debugString(kernel.getFunctionType()) + ", so it needs " +
                  Twine(types.size()) + " --arg, not " + Twine(specs.size()));
  std::vector<sim::Array> arguments;
  for (auto [index, type, spec] : llvm::enumerate(types, specs)) {
    std::string name = "argument " + std::to_string(index);
    Type scalarType = sim::getArgumentScalarType(type);
    if (!scalarType)
      return refuse(name + " has the type " + debugString(type) +
                    ", which --arg cannot give");
    llvm::Expected<sim::Array> array = sim::parseArray(spec, scalarType);
    if (StringRef(spec).starts_with("@"))
      name += " (" + spec.substr(1) + ")";
    if (!array)
      return refuse(name + ": " + toString(array.takeError()));
    arguments.push_back(std::move(*array));
  }
  return arguments;
}

static LogicalResult writeResults(ArrayRef<sim::Array> arguments,
                                  const sim::Statistics &statistics,
                                  const RunOptions &options) {
  for (const auto &[index, path] : options.saves) {
    std::string contents;
    llvm::raw_string_ostream os(contents);
    sim::writeNpy(arguments[index], os);
    if (failed(writeOutput(path, contents, llvm::errs())))
      return failure();
  }
  std::string text;
  llvm::raw_string_ostream os(text);
  for (unsigned index : options.prints) {
    sim::printArray(arguments[index], os);
    os << "\n";
  }
  if (options.printsStatistics)
    os << "blocks: " << statistics.blocks << "\nwarps: " << statistics.warps
       << "\nsteps: " << statistics.steps
       << "\ncollectives: " << statistics.collectives
       << "\nbarriers: " << statistics.barriers
       << "\nloads: " << statistics.loads << "\nstores: " << statistics.stores
       << "\n";
  return writeOutput("-", text, llvm::errs());
}

static bool usesWarpDialect(ModuleOp module) {
  auto isOurs = [](Type type) { return isa<WarpDialect>(type.getDialect()); };
  WalkResult found = module.walk([&](Operation *op) {
    bool uses = isa_and_present<WarpDialect>(op->getDialect()) ||
                llvm::any_of(op->getOperandTypes(), isOurs);
    return uses ? WalkResult::interrupt() : WalkResult::advance();
  });
  return found.wasInterrupted();
}

/// Replaces the warp ops with instructions of `chip`.
static FailureOr<sim::Target> selectFor(const Chip &chip, ModuleOp module,
                                        unsigned requestedWidth) {
  FailureOr<unsigned> width = resolveWidth(module, chip, requestedWidth);
  if (failed(width))
    return failure();
  // A kernel that is written in such instructions runs as it stands.
  if (usesWarpDialect(module)) {
    PassManager passes(module.getContext());
    buildSelectionPipeline(passes, chip.name, *width);
    if (failed(passes.run(module)))
      return failure();
  }
  return sim::Target{*width, chip};
}

static unsigned getDefaultWidth(gpu::GPUFuncOp kernel) {
  Value handle = getRootHandle(kernel);
  unsigned pinned = handle ? getPinnedWidth(handle.getType()) : 0;
  return pinned ? pinned : sim::Target().width;
}

static LogicalResult run(ModuleOp module, const RunOptions &options) {
  // Selection gives the warnings itself.
  CheckOptions check{options.width, /*warnings=*/!options.chip};
  if (!options.isUnchecked && failed(checkModule(module, check)))
    return failure();
  if (failed(sim::prepareModule(module)))
    return failure();
  FailureOr<sim::Target> target = sim::Target{options.width, std::nullopt};
  if (options.chip)
    target = selectFor(*options.chip, module, options.width);
  if (failed(target))
    return failure();
  FailureOr<gpu::GPUFuncOp> kernel = findKernel(module, options.kernel);
  if (failed(kernel))
    return failure();
  if (!target->width)
    target->width = getDefaultWidth(*kernel);

  FailureOr<sim::Executable> executable =
      sim::Executable::translate(*kernel, *target);
  if (failed(executable))
    return failure();
  FailureOr<sim::Launch> launch = getLaunch(*kernel, options);
  if (failed(launch))
    return failure();
  FailureOr<std::vector<sim::Array>> arguments =
      parseArguments(*kernel, options.arguments);
  if (failed(arguments))
    return failure();
  FailureOr<sim::Statistics> statistics = executable->run(*launch, *arguments);
  if (failed(statistics))
    return failure();
  return writeResults(*arguments, *statistics, options);
}

static LogicalResult runFile(const RunOptions &options) {
  std::unique_ptr<llvm::MemoryBuffer> source =
      readSource(options.input, llvm::errs());
  if (!source)
    return failure();
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(source), SMLoc());

  DialectRegistry registry;
  registerAll(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  SourceMgrDiagnosticHandler handler(sources, &context);
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);
  return module ? run(*module, options) : failure();
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  llvm::Expected<RunOptions> options = parseCommandLine(argc, argv);
  LogicalResult result =
      options ? runFile(*options) : refuse(toString(options.takeError()));
  return failed(result) ? EXIT_FAILURE : EXIT_SUCCESS;
}
