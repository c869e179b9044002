//===- ThreadValues.h - Integers that follow from thread ids ----*- C++ -*-===//

#ifndef WARP_ANALYSIS_THREADVALUES_H
#define WARP_ANALYSIS_THREADVALUES_H

#include "warp/Analysis/DeviceCode.h"

#include <deque>
#include <vector>

namespace mlir::warp {

/// The bits of an integer in each thread of a block, zero-extended. It has one
/// entry if all agree, one per lane if all warps agree, else one per thread.
struct ThreadTable {
  std::vector<uint64_t> entries;

  uint64_t operator[](unsigned thread) const {
    return entries[thread < size() ? thread : thread % size()];
  }
  unsigned size() const { return entries.size(); }
  unsigned countLowZeros() const;
};

/// The bits of an integer or index type; 0 for other types and past 64 bits.
unsigned getTrackedBitWidth(Type type);

/// Applies an `arith` or `index` op in each thread. Gives nothing if the op is
/// not known, or its result is undefined in some thread.
std::optional<ThreadTable>
evaluateInEachThread(Operation *op, ArrayRef<const ThreadTable *> operands);

/// An integer taken apart, modulo its width: what thread ids add to it, and the
/// other terms.
struct ThreadSum {
  struct Term {
    /// Null for the trip count of `loop`, or with no `loop` for a term on which
    /// the whole block agrees.
    Value value;
    unsigned lowZeros;
    /// Whether the term is `value` itself, not negated or added many times.
    bool isPlain;
    /// The loop that adds `value` in each iteration, if one does.
    Operation *loop = nullptr;
  };
  ThreadTable offsets{{0}};
  SmallVector<Term> terms;
};

/// Evaluates, on demand and for one warp width, the integers that depend only
/// on constants and thread ids, and bounds the bits of others. All arithmetic
/// wraps as it does on the chip.
class ThreadValues {
public:
  ThreadValues(const DeviceCode &code, unsigned width)
      : code(code), width(width) {}

  /// The value in every thread, or null if it is not known. Equal tables have
  /// one address.
  const ThreadTable *lookup(Value value);

  /// The value, if it is the same known one in every thread.
  std::optional<uint64_t> getConstant(Value value);

  /// How many low bits of `value` are zero in every thread, at least.
  unsigned countLowZeros(Value value);
  unsigned countLowOnes(Value value);

  /// Whether the sign bit of `value` is clear in every thread.
  bool isNonNegative(Value value);

  /// Takes apart sums, differences, loop counters and `gpu.global_id`; nothing
  /// for other values. Parts for which `isOpaque` holds stay whole.
  std::optional<ThreadSum> splitSum(Value value,
                                    function_ref<bool(Value)> isOpaque = {});

private:
  // ThreadValues.cpp
  const ThreadTable *intern(ThreadTable table, Block *block);
  const ThreadTable *getThreadIds(Block *block, unsigned dimension);
  const ThreadTable *evaluateSource(Value value);
  const ThreadTable *evaluateArithmetic(Operation *op);
  ThreadTable evaluateHandleQuery(Operation *op) const;

  // IndexBounds.cpp
  std::optional<ThreadTable> evaluateLowBits(Operation *op);
  bool addParts(ThreadSum &sum, Value value, bool isNegated,
                function_ref<bool(Value)> isOpaque, unsigned &fuel);
  unsigned countLowZeros(Value value, unsigned &fuel);
  uint64_t getUpperBound(Value value, unsigned &fuel);

  const DeviceCode &code;
  unsigned width;
  detail::AddressMap<Value, const ThreadTable *> tables;
  /// By a hash of the entries, or the next free number after it.
  DenseMap<uint64_t, const ThreadTable *> interned;
  DenseMap<std::tuple<unsigned, unsigned, unsigned>, const ThreadTable *>
      threadIds;
  std::deque<ThreadTable> storage;
  size_t storedEntries = 0;
  unsigned lookupDepth = 0;
};

} // namespace mlir::warp

#endif // WARP_ANALYSIS_THREADVALUES_H
