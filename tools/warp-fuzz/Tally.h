//===- Tally.h - What a campaign has done -----------------------*- C++ -*-===//

#ifndef WARP_TOOLS_FUZZ_TALLY_H
#define WARP_TOOLS_FUZZ_TALLY_H

#include "warp/Dialect/Rules.h"

#include <array>
#include <atomic>

namespace mlir::warp::fuzz {

/// The rules that reject programs come first in `Rule`.
constexpr unsigned ruleCount = static_cast<unsigned>(Rule::Untyped);

/// Lives in memory that all worker processes share.
struct Tally {
  using Count = std::atomic<uint64_t>;

  Count accepted{0};
  Count rejected{0};
  /// By the rule of the first error.
  std::array<Count, ruleCount> rejectedBy{};
  /// In the accepted programs.
  Count ops{0};
  Count directRuns{0};
  Count collectives{0};
  /// Times that two or more threads had to agree on a value.
  Count claims{0};
  Count nvidiaRuns{0};
  Count amdRuns{0};
  Count passes{0};
  /// Mutants that did not parse or verify.
  Count malformed{0};
};

} // namespace mlir::warp::fuzz

#endif // WARP_TOOLS_FUZZ_TALLY_H
