//===- Workers.h - Work in child processes ----------------------*- C++ -*-===//
//
// A crash or hang ends only a child. A child also takes with it all that its
// copy of the MLIRContext has gathered, which is otherwise never freed.
//
//===----------------------------------------------------------------------===//

#ifndef WARP_TOOLS_FUZZ_WORKERS_H
#define WARP_TOOLS_FUZZ_WORKERS_H

#include "Tally.h"

#include <string>

namespace mlir::warp::fuzz {

/// The processor time after which one piece of work counts as a hang.
constexpr unsigned maxSeconds = 5;

/// A tally to which all children add. It lasts as long as the process.
Tally &makeSharedTally();

struct Ending {
  /// What the work returned, if it did.
  std::string result;
  /// Otherwise "it hangs" or the like.
  std::string crash = {};
  /// " under mlir::f", if the stack has a function of MLIR.
  std::string place = {};
  /// Whether the crash was in `callUpstream`, with none of the project's code
  /// on the stack above that.
  bool isUpstream = false;
};

enum class Outcome : uint8_t {
  Passed,
  /// It passed, but may have spoiled the heap, so its child does no more.
  Spent,
  Failed,
};

/// Calls `test` with each of `count` numbers from `first`, in `jobs` children
/// at a time. If one fails, crashes or hangs, the parent calls `onFailure`,
/// which says whether to go on.
void runInWorkers(uint64_t first, uint64_t count, unsigned jobs,
                  function_ref<Outcome(uint64_t)> test,
                  function_ref<bool(uint64_t, const Ending &)> onFailure);

/// Runs `work` in a child and waits for it.
Ending runIsolated(function_ref<std::string()> work);

/// Runs `work`, which only calls into MLIR's library.
void callUpstream(function_ref<void()> work);

} // namespace mlir::warp::fuzz

#endif // WARP_TOOLS_FUZZ_WORKERS_H
