//===- Shrink.h - Makes a failing program small -----------------*- C++ -*-===//

#ifndef WARP_TOOLS_FUZZ_SHRINK_H
#define WARP_TOOLS_FUZZ_SHRINK_H

#include "Workbench.h"

namespace mlir::warp::fuzz {

/// Simplifies the module `text` for as long as `stillFails` holds. A step may
/// make a program that has some other fault, so the test must be specific.
std::string shrink(Workbench &bench, StringRef text,
                   function_ref<bool(const std::string &)> stillFails);

} // namespace mlir::warp::fuzz

#endif // WARP_TOOLS_FUZZ_SHRINK_H
