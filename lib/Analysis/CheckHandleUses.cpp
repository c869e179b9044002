//===- CheckHandleUses.cpp - Where a handle may appear --------------------===//
//
// A handle is made by a warp op or borrowed as an argument, and used by name in
// its own routine. Anything else would hide which lanes it stands for.
//
//===----------------------------------------------------------------------===//

#include "Checks.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "warp/Dialect/Rules.h"

using namespace mlir;
using namespace mlir::warp;

/// Reports an error with its fix.
static LogicalResult refuse(Operation *op, Rule rule, const Twine &message,
                            const Twine &fix) {
  InFlightDiagnostic diag = emitRuleError(op, rule, message);
  diag.attachNote() << fix;
  return diag;
}

static LogicalResult checkBorrowsOne(Operation *op, TypeRange arguments) {
  if (llvm::count_if(arguments, isHandle) <= 1)
    return success();
  return refuse(op, Rule::Executing,
                "has several handles, but a function borrows at most one",
                "pass the executing handle, and make its views and halves in "
                "the function");
}

static LogicalResult checkSignature(FunctionOpInterface function) {
  if (llvm::any_of(function.getResultTypes(), isHandle))
    return refuse(function, Rule::Linear, "returns a handle",
                  "a function only borrows its handle; the caller's stays "
                  "valid");
  if (llvm::none_of(function.getArgumentTypes(), isHandle))
    return success();
  if (isKernel(function))
    return refuse(function, Rule::Entry, "takes a handle as a kernel argument",
                  "get the handle from 'warp.entry'");
  if (!isa<func::FuncOp, gpu::GPUFuncOp>(function))
    return refuse(function, Rule::Executing, "cannot borrow a handle",
                  "use 'func.func'");
  return checkBorrowsOne(function, function.getArgumentTypes());
}

static LogicalResult checkForeignOp(Operation *op) {
  bool isCall = isa<func::CallOp, func::CallIndirectOp>(op);
  bool hasHandle = llvm::any_of(op->getResultTypes(), isHandle) ||
                   (!isCall && llvm::any_of(op->getOperandTypes(), isHandle));
  for (Region &region : op->getRegions())
    for (Block &block : region)
      if (!block.isEntryBlock() || !isa<FunctionOpInterface>(op))
        hasHandle |= llvm::any_of(block.getArgumentTypes(), isHandle);
  if (hasHandle)
    return refuse(op, Rule::Linear,
                  "treats a handle as data, which hides the lanes it names",
                  "use the handle by its own name: it stays valid in and after "
                  "branches and loops");
  if (auto function = dyn_cast<FunctionOpInterface>(op))
    return checkSignature(function);
  return isCall ? checkBorrowsOne(op, op->getOperandTypes()) : success();
}

static LogicalResult checkCaptures(Operation *op, const DeviceCode &code) {
  for (Value operand : op->getOperands()) {
    if (!isHandle(operand.getType()) ||
        operand.getParentBlock() == op->getBlock() ||
        code.getRoutineOf(operand.getParentBlock()) ==
            code.getRoutineOf(op->getBlock()))
      continue;
    return refuse(op, Rule::Entry, "uses a handle from outside its launch",
                  "get the handle from a 'warp.entry' in the launch");
  }
  return success();
}

/// Nothing checks the arguments of an indirect call.
static LogicalResult checkAddress(const Routine &routine) {
  if (!routine.addressTaker || isKernel(routine.op))
    return success();
  for (unsigned index : llvm::seq(routine.getBody().getNumArguments()))
    if (getArgumentPromise(routine.op, index) != Promise::None)
      return refuse(routine.addressTaker, Rule::Uniform,
                    "takes the address of a function with a 'warp.uniform' "
                    "argument",
                    "call the function directly");
  return success();
}

/// The checks rely on a kernel's block, and AMD chips do not enforce it.
static LogicalResult checkLaunch(gpu::LaunchFuncOp launch,
                                 SymbolTableCollection &symbols) {
  Operation *kernel =
      symbols.lookupNearestSymbolFrom(launch, launch.getKernel());
  std::optional<BlockShape> shape =
      kernel ? getKnownBlockShape(kernel) : std::nullopt;
  if (!shape)
    return success();
  gpu::KernelDim3 sizes = launch.getBlockSizeOperandValues();
  for (auto [axis, size, stated] : llvm::zip_equal(
           StringRef("xyz"), std::array{sizes.x, sizes.y, sizes.z}, *shape))
    if (std::optional<int64_t> given = getConstantIntValue(size);
        given && *given != stated)
      return refuse(launch, Rule::Entry,
                    "starts " + Twine(*given) + " threads along " +
                        Twine(axis) + ", but the kernel states " +
                        Twine(stated),
                    "launch it with its 'known_block_size'");
  return success();
}

LogicalResult warp::checkHandleUses(const DeviceCode &code) {
  bool anyFailed = false;
  SymbolTableCollection symbols;
  Operation *faulty = nullptr;
  for (Operation *op : code.getNotableOps()) {
    if (faulty && faulty->isAncestor(op))
      continue;
    if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op))
      anyFailed |= failed(checkLaunch(launch, symbols));
    bool isForeign = !isa_and_present<WarpDialect>(op->getDialect());
    if ((!isForeign || succeeded(checkForeignOp(op))) &&
        succeeded(checkCaptures(op, code)))
      continue;
    anyFailed = true;
    faulty = op;
  }
  for (const Routine &routine : code.getRoutines()) {
    anyFailed |= failed(checkAddress(routine));
    if (anyFailed || !isa<gpu::LaunchOp>(routine.op))
      continue;
    const Routine *host = code.getRoutineOf(routine.op->getBlock());
    if (host && host->isDevice)
      anyFailed = failed(refuse(routine.op, Rule::Entry,
                                "stands in code that runs on the device",
                                "launch kernels from host code"));
  }
  return failure(anyFailed);
}
