//===- Checker.cpp - The rules that need whole functions ------------------===//

#include "warp/Analysis/Checker.h"

#include "Checks.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "warp/Analysis/Structure.h"

using namespace mlir;
using namespace mlir::warp;

void warp::getCheckerDialects(DialectRegistry &registry) {
  registry.insert<arith::ArithDialect, cf::ControlFlowDialect,
                  memref::MemRefDialect, scf::SCFDialect, ub::UBDialect,
                  vector::VectorDialect>();
}

std::string WidthContext::describe(uint64_t lanes,
                                   const Routine &routine) const {
  unsigned width = uniformity.getWidth();
  if (width == getClaimedWidths(routine.getPinnedWidth()).front())
    return describeLanes(lanes);
  return (describeLanes(lanes) + " of a " + Twine(width) + "-lane warp").str();
}

/// Runs `check` on every routine, so that one's errors do not hide another's.
static LogicalResult
checkEach(const DeviceCode &code,
          function_ref<LogicalResult(const Routine &)> check) {
  bool anyFailed = false;
  for (const Routine &routine : code.getRoutines())
    anyFailed |= failed(check(routine));
  return failure(anyFailed);
}

static LogicalResult checkStructured(Operation *root, const DeviceCode &code,
                                     const CheckOptions &options) {
  if (failed(checkHandleUses(root, code)))
    return failure();

  // A routine reports the first kind of fault that it has; the later checks
  // would only repeat its cause.
  DenseSet<const Routine *> faulty;
  auto checkSound = [&](function_ref<LogicalResult(const Routine &)> check) {
    for (const Routine &routine : code.getRoutines())
      if (!faulty.contains(&routine) && failed(check(routine)))
        faulty.insert(&routine);
  };
  checkSound(checkClaimedWidths);
  if (options.width)
    checkSound([&](const Routine &routine) {
      return checkGivenWidth(routine, options.width,
                             "the warp has " + Twine(options.width));
    });
  HandleAnalysis handles(code);
  checkSound(
      [&](const Routine &routine) { return checkLiveness(routine, handles); });

  SmallVector<unsigned> widths(getClaimedWidths(0));
  if (options.width && !llvm::is_contained(widths, options.width))
    widths.push_back(options.width);
  for (unsigned width : widths) {
    UniformityAnalysis uniformity(code, handles, width);
    WidthContext context{code, handles, uniformity};
    checkSound([&](const Routine &routine) {
      unsigned pinned = routine.getPinnedWidth();
      if (routine.isDead || (pinned && pinned != width))
        return success();
      bool isUniform = succeeded(checkUniformity(routine, context));
      return success(succeeded(checkSources(routine, context)) && isUniform);
    });
  }

  if (options.warnings)
    llvm::for_each(code.getRoutines(), warnAboutSources);
  return success(faulty.empty());
}

LogicalResult warp::verifyWidthOption(Location loc, unsigned width) {
  if (!width || isWarpWidth(width))
    return success();
  return emitError(loc) << "a warp width is a power of two from 4 to 64, not "
                        << width;
}

LogicalResult warp::checkModule(Operation *root, const CheckOptions &options) {
  if (failed(verifyWidthOption(root->getLoc(), options.width)))
    return failure();
  DeviceCode code(root);
  if (!needsStructuring(code))
    return checkStructured(root, code, options);
  OwningOpRef<Operation *> copy = root->clone();
  if (failed(structureControlFlow(*copy)))
    return failure();
  return checkStructured(*copy, DeviceCode(*copy), options);
}

LogicalResult warp::checkRunsAtWidth(Operation *root, unsigned width,
                                     const Twine &runner) {
  return checkEach(DeviceCode(root), [&](const Routine &routine) {
    return checkGivenWidth(routine, width, runner);
  });
}
