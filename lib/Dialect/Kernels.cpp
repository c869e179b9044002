//===- Kernels.cpp - Kernels, launches and their blocks -------------------===//

#include "warp/Dialect/Kernels.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "warp/Dialect/WarpOps.h"

using namespace mlir;
using namespace mlir::warp;

bool warp::isKernel(Operation *op) {
  if (auto function = dyn_cast<gpu::GPUFuncOp>(op))
    return function.isKernel();
  return isa<gpu::LaunchOp>(op);
}

std::optional<std::array<int64_t, 3>>
warp::getStatedBlockSize(Operation *kernel) {
  if (auto launch = dyn_cast<gpu::LaunchOp>(kernel)) {
    std::optional<int64_t> x = getConstantIntValue(launch.getBlockSizeX());
    std::optional<int64_t> y = getConstantIntValue(launch.getBlockSizeY());
    std::optional<int64_t> z = getConstantIntValue(launch.getBlockSizeZ());
    if (x && y && z)
      return {{*x, *y, *z}};
  } else if (auto function = dyn_cast<gpu::GPUFuncOp>(kernel)) {
    std::optional<ArrayRef<int32_t>> sizes = function.getKnownBlockSize();
    if (function.isKernel() && sizes && sizes->size() == 3)
      return {{(*sizes)[0], (*sizes)[1], (*sizes)[2]}};
  }
  return std::nullopt;
}

std::optional<BlockShape> warp::getKnownBlockShape(Operation *kernel) {
  std::optional<std::array<int64_t, 3>> sizes = getStatedBlockSize(kernel);
  if (!sizes)
    return std::nullopt;
  BlockShape shape;
  for (auto [dimension, size] : llvm::zip_equal(shape, *sizes)) {
    if (size < 1 || size > maxBlockThreads)
      return std::nullopt;
    dimension = size;
  }
  if (countThreads(shape) > maxBlockThreads)
    return std::nullopt;
  return shape;
}

Operation *warp::getEnclosingRoutine(Operation *op) {
  do
    op = op->getParentOp();
  while (op && !isa<FunctionOpInterface, gpu::LaunchOp>(op));
  return op;
}

Value warp::getRootHandle(Operation *routine) {
  if (routine->getRegion(0).empty())
    return {};
  Block &body = routine->getRegion(0).front();
  if (isKernel(routine)) {
    auto entries = body.getOps<EntryOp>();
    return entries.empty() ? Value() : (*entries.begin()).getResult();
  }
  for (BlockArgument argument : body.getArguments())
    if (isHandle(argument.getType()))
      return argument;
  return {};
}
