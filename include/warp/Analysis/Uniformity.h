//===- Uniformity.h - Which threads agree on a value ------------*- C++ -*-===//
//
// A value is uniform over some threads if those of them that compute it
// together, in the same iteration and call, get the same result. The analysis
// works at one warp width, on demand, and refuses what it cannot prove.
//
//===----------------------------------------------------------------------===//

#ifndef WARP_ANALYSIS_UNIFORMITY_H
#define WARP_ANALYSIS_UNIFORMITY_H

#include "warp/Analysis/Handles.h"
#include "warp/Analysis/Levels.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::warp {

/// The threads that must agree: each group of a handle, or the whole block.
struct Scope {
  static Scope block() { return {nullptr}; }
  static Scope warp() { return tiles(maxWarpWidth); }
  /// Aligned runs of `size` lanes, a power of two.
  static Scope tiles(unsigned size);
  const HandleInfo *groups;
};

/// What `warp.uniform` promises for an argument or result of `function`.
enum class Promise : uint8_t { None, Handle, Block };
Promise getArgumentPromise(Operation *function, unsigned index);
Promise getResultPromise(Operation *function, unsigned index);

/// Whether every lane that reaches `op` runs its regions exactly once.
bool runsRegionsOnce(Operation *op);

/// The ops that a warp may reach after an atomic or a fence, with no barrier in
/// between.
DenseSet<Operation *> findOpsAfterAcquires(const DeviceCode &code);

/// Where a value that is not uniform starts to differ.
struct Origin {
  Value value;
  /// The call that brings it into the function, if it comes from a caller.
  Operation *call = nullptr;
  /// A division on the way that would be uniform if it were unsigned.
  Operation *signedDivision = nullptr;
};

class UniformityAnalysis {
public:
  UniformityAnalysis(const DeviceCode &code, const HandleAnalysis &handles,
                     unsigned width);

  bool isUniform(Value value, Scope scope);

  /// Whether the threads of `scope` that reach `op` take the same way through
  /// its regions. False for ops whose control flow is unknown.
  bool isUniformBranch(Operation *op, Scope scope);

  /// Explains a value that is not uniform over `scope`.
  Origin findOrigin(Value value, Scope scope);

  /// The same for the choice of a branch; it has no value if the op is unknown.
  Origin findBranchOrigin(Operation *op, Scope scope);

  unsigned getWidth() const { return width; }
  ThreadValues &getThreadValues() { return threadValues; }

private:
  /// Threads agree if they do so at `base` and on all `keys`, which are values
  /// that make groups, or arguments. `plain` needs no keys, and says less.
  struct Fact {
    Level base = Level::Block;
    Level plain = Level::Block;
    SmallVector<Value, 2> keys;

    Fact(Level level = Level::Block) : base(level), plain(level) {}
  };

  struct State {
    Fact fact;
    Value value;
    /// One more than the index in `readers` of its latest reader, or 0.
    unsigned lastReader = 0;
    /// The run of the solver that met it. After that run, its fact is final.
    unsigned run = 0;
    /// Whether it has been computed at least in part, and must be again.
    bool isStarted = false;
    bool isPending = true;
    /// Whether it has many inputs, and so waits for all of them to settle.
    bool isWide = false;
  };

  /// A link in the list of the states that were computed from one fact.
  struct Reader {
    State *state;
    unsigned previous;
  };

  // The solver, in Uniformity.cpp.
  const Fact &read(Value value);
  Fact use(Value value);
  Fact useAll(ValueRange values);
  bool meetInto(Fact &fact, const Fact &other);
  Fact meet(Fact lhs, const Fact &rhs);
  Fact withoutKeys(const Fact &fact, function_ref<bool(Value)> isDropped);
  bool holds(const Fact &fact, Scope scope);
  bool solveAndTest(function_ref<Fact()> compute, Scope scope);
  void solve();
  Origin traceOrigin(function_ref<Fact()> compute, Scope scope);

  // What each op does to uniformity, in UniformityOfOps.cpp.
  Fact compute(Value value);
  Fact ofTabulated(Value value, const ThreadTable *table);
  Level ofKnownTable(const ThreadTable *table, unsigned lowBits);
  Fact ofGroups(Value handle);
  Fact ofKeysOf(Value handle);
  Fact ofPromise(Promise promise, Value handle);
  Fact ofResult(OpResult result);
  Fact ofLoad(Operation *op);
  Fact ofWarpResult(OpResult result);
  Fact ofMergeSide(MergeOp merge);
  Fact ofCallResult(CallOpInterface call, unsigned index);
  Fact ofArgument(BlockArgument argument);
  Fact ofFunctionArgument(const Routine &routine, BlockArgument argument);
  Fact ofBranch(Operation *op);
  Fact ofRegionResult(OpResult result);
  Fact leavingLoop(Operation *loop, const Fact &fact);

  // Index arithmetic, in UniformityOfIndices.cpp.
  std::optional<Fact> ofIndexArithmetic(Operation *op);
  std::optional<Fact> ofComparison(arith::CmpIOp op);
  Fact ofTripCount(Operation *op);
  Fact ofTripCount(Operation *op, unsigned &fuel);
  Fact ofRoundedDown(Operation *division);
  std::optional<ThreadSum> splitSum(Value value);
  Fact ofSum(const ThreadSum &sum, unsigned lowBits, unsigned &fuel);
  Fact ofHighBits(Value value, unsigned lowBits);
  Fact ofHighBits(Value value, unsigned lowBits, unsigned &fuel);

  const DeviceCode &code;
  const HandleAnalysis &handles;
  unsigned width;
  ThreadValues threadValues;
  Levels levels;

  DenseMap<std::pair<const ThreadTable *, unsigned>, Level> tableLevels;
  std::optional<DenseSet<Operation *>> opsAfterAcquires;
  detail::AddressMap<Value, State> states;
  SmallVector<State *> pending;
  SmallVector<Reader> readers;
  unsigned run = 0;
  /// The state being computed, on whose behalf others are read.
  State *reader = nullptr;
  unsigned readCount = 0;
  /// While an origin is traced: the values read so far.
  SmallVector<Value> *trace = nullptr;
};

} // namespace mlir::warp

#endif // WARP_ANALYSIS_UNIFORMITY_H
