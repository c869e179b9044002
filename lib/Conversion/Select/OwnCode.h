//===- OwnCode.h - The part of a program that selection changes -*- C++ -*-===//

#ifndef WARP_LIB_CONVERSION_SELECT_OWNCODE_H
#define WARP_LIB_CONVERSION_SELECT_OWNCODE_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "warp/Support/Chip.h"

namespace mlir::warp {

/// Takes the `gpu.module`s that belong to other compilers out of `root` for as
/// long as it lives, and then marks the rest with `warp.compile`.
///
/// A module is another compiler's if it has a target that is not `vendor`'s, or
/// if it does not use the dialect in a program that does.
class OwnModulesScope {
public:
  OwnModulesScope(ModuleOp root, Vendor vendor);
  OwnModulesScope(const OwnModulesScope &) = delete;
  OwnModulesScope &operator=(const OwnModulesScope &) = delete;
  ~OwnModulesScope();

private:
  ModuleOp root;
  /// Each module, and the op that keeps its name and place meanwhile.
  SmallVector<std::pair<gpu::GPUModuleOp, gpu::BinaryOp>> hidden;
};

/// Moves each `gpu.launch` into a `gpu.module` of its own, and erases the
/// private device functions that outlining, here or before, left on the host.
LogicalResult
outlineLaunches(ModuleOp root,
                function_ref<LogicalResult(OpPassManager &)> runOnRoot);

} // namespace mlir::warp

#endif // WARP_LIB_CONVERSION_SELECT_OWNCODE_H
