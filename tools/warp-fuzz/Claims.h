//===- Claims.h - Holds the analysis to what a run computes -----*- C++ -*-===//

#ifndef WARP_TOOLS_FUZZ_CLAIMS_H
#define WARP_TOOLS_FUZZ_CLAIMS_H

#include "warp/Analysis/Uniformity.h"
#include "warp/Simulator/Observer.h"

namespace mlir::warp::fuzz {

/// Watches one run, and reports an error at the first value that the analysis
/// calls uniform but that differs among threads that compute it together.
class ClaimChecker : public sim::Observer {
public:
  ClaimChecker(const HandleAnalysis &handles, UniformityAnalysis &uniformity)
      : handles(handles), uniformity(uniformity) {}

  ArrayRef<Value> watch(Block &block) override;
  void enter(Block &block, unsigned warp) override;
  void leave(Block &block, unsigned warp, uint64_t active,
             ArrayRef<Sample> samples) override;

  bool hasFailed() const { return anyFailed; }
  uint64_t countChecks() const { return checks; }

private:
  /// The numbers are positions in `Plan::values`.
  struct Plan {
    SmallVector<Value> values;
    SmallVector<unsigned> overBlock;
    SmallVector<unsigned> overWarp;
    SmallVector<std::pair<unsigned, /*handle=*/unsigned>> overGroups;
  };
  /// One run of a block of IR. Warps that reach it through the same calls and
  /// in the same iterations give it the same id.
  struct Visit {
    unsigned id = 0;
    llvm::SmallDenseMap<Block *, unsigned> timesEntered;
  };

  bool agree(const Sample &sample, uint64_t lanes);
  void fail(Value value, const Twine &scope, Value handle = {});

  const HandleAnalysis &handles;
  UniformityAnalysis &uniformity;
  DenseMap<Block *, Plan> plans;
  /// For each warp, the visits that it is in.
  std::vector<SmallVector<Visit, 0>> visits;
  DenseMap<std::tuple<unsigned, Block *, unsigned>, unsigned> visitIds;
  /// What the first warp to get there had, by visit and value.
  DenseMap<std::pair<unsigned, unsigned>, uint64_t> blockValues;
  uint64_t checks = 0;
  bool anyFailed = false;
};

} // namespace mlir::warp::fuzz

#endif // WARP_TOOLS_FUZZ_CLAIMS_H
