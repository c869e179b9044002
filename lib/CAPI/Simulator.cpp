//===- Simulator.cpp - C API for running kernels on the CPU ---------------===//

#include "warp-c/Simulator.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/Verifier.h"
#include "warp/Analysis/Checker.h"
#include "warp/Simulator/Loader.h"

using namespace mlir;
using namespace mlir::warp;

namespace {
struct LoadedKernel {
  OwningOpRef<ModuleOp> module;
  sim::Executable executable;
};
} // namespace

static const sim::Executable &unwrap(WarpExecutable executable) {
  return static_cast<LoadedKernel *>(executable.ptr)->executable;
}

WarpExecutable warpExecutableCreate(MlirModule module,
                                    const WarpLoadOptions *options) {
  WarpLoadOptions given = options ? *options : WarpLoadOptions{};
  Location loc = unwrap(module).getLoc();
  sim::LoadOptions load;
  load.kernel = unwrap(given.kernel);
  load.width = given.width;
  load.isUnchecked = given.unchecked;
  load.optimize = !given.unoptimized;
  if (given.emulate.length) {
    llvm::Expected<Chip> chip = lookUpChip(unwrap(given.emulate));
    if (!chip) {
      emitError(loc, toString(chip.takeError()));
      return {nullptr};
    }
    load.chip = *chip;
  }
  if (failed(verifyWidthOption(loc, load.width)) ||
      failed(verify(unwrap(module))))
    return {nullptr};
  OwningOpRef<ModuleOp> copy = unwrap(module).clone();
  FailureOr<sim::Executable> executable = sim::loadKernel(*copy, load);
  if (failed(executable))
    return {nullptr};
  return {new LoadedKernel{std::move(copy), std::move(*executable)}};
}

void warpExecutableDestroy(WarpExecutable executable) {
  delete static_cast<LoadedKernel *>(executable.ptr);
}

unsigned warpExecutableGetWidth(WarpExecutable executable) {
  return unwrap(executable).getTarget().width;
}

intptr_t warpExecutableGetNumArguments(WarpExecutable executable) {
  return unwrap(executable).getKernel().getFunctionType().getNumInputs();
}

MlirType warpExecutableGetArgumentType(WarpExecutable executable,
                                       intptr_t position) {
  if (position < 0 || position >= warpExecutableGetNumArguments(executable))
    return {nullptr};
  return wrap(unwrap(executable).getKernel().getArgumentTypes()[position]);
}

/// Nothing if the caller gives no size and the kernel knows none.
static std::optional<sim::Dim3>
chooseSize(ArrayRef<unsigned> given, std::optional<ArrayRef<int32_t>> known) {
  sim::Dim3 size;
  if (llvm::count(given, 0U) < 3)
    llvm::transform(given, size.begin(),
                    [](unsigned n) { return std::max(n, 1U); });
  else if (known && known->size() == 3)
    llvm::copy(*known, size.begin());
  else
    return std::nullopt;
  return size;
}

static FailureOr<sim::Launch> getLaunch(gpu::GPUFuncOp kernel,
                                        const WarpLaunch &given) {
  std::optional<sim::Dim3> block =
      chooseSize(given.block, kernel.getKnownBlockSize());
  if (!block)
    return emitError(
        kernel.getLoc(),
        "the kernel does not state the size of its block, so the launch must");
  sim::Launch launch;
  launch.block = *block;
  launch.grid =
      chooseSize(given.grid, kernel.getKnownGridSize()).value_or(launch.grid);
  if (given.maxSteps)
    launch.maxSteps = given.maxSteps;
  if (given.shouldStop)
    launch.shouldStop = [given] { return given.shouldStop(given.userData); };
  return launch;
}

static FailureOr<std::vector<sim::Array>>
borrowArrays(gpu::GPUFuncOp kernel, ArrayRef<WarpArgument> arguments) {
  ArrayRef<Type> types = kernel.getArgumentTypes();
  if (types.size() != arguments.size())
    return emitError(kernel.getLoc())
           << "the kernel takes " << types.size() << " arguments, but is given "
           << arguments.size();
  std::vector<sim::Array> arrays;
  for (size_t i = 0; i < types.size(); ++i) {
    auto refuse = [&] {
      return emitError(kernel.getArgument(i).getLoc()) << "argument " << i;
    };
    const WarpArgument &given = arguments[i];
    Type scalarType = sim::getArgumentScalarType(types[i]);
    if (!scalarType)
      return refuse() << " has the type " << types[i] << ", which no array has";
    if (given.rank < 0 || (given.rank && !given.shape) ||
        (given.bytes && !given.data))
      return refuse() << " has a negative rank or a null pointer";
    llvm::Expected<sim::Array> array = sim::Array::borrow(
        scalarType, ArrayRef(given.shape, given.rank),
        MutableArrayRef(static_cast<uint8_t *>(given.data), given.bytes),
        given.readOnly);
    if (!array)
      return refuse() << ": " << toString(array.takeError());
    arrays.push_back(std::move(*array));
  }
  return arrays;
}

MlirLogicalResult warpExecutableRun(WarpExecutable executable,
                                    const WarpLaunch *launch,
                                    intptr_t numArguments,
                                    const WarpArgument *arguments,
                                    WarpStatistics *statistics) {
  gpu::GPUFuncOp kernel = unwrap(executable).getKernel();
  FailureOr<sim::Launch> chosen =
      getLaunch(kernel, launch ? *launch : WarpLaunch{});
  if (failed(chosen))
    return mlirLogicalResultFailure();
  FailureOr<std::vector<sim::Array>> arrays =
      borrowArrays(kernel, ArrayRef(arguments, numArguments));
  if (failed(arrays))
    return mlirLogicalResultFailure();
  FailureOr<sim::Statistics> counts = unwrap(executable).run(*chosen, *arrays);
  if (succeeded(counts) && statistics)
    *statistics = {counts->blocks,      counts->warps,    counts->steps,
                   counts->collectives, counts->barriers, counts->loads,
                   counts->stores};
  return wrap(LogicalResult(counts));
}
