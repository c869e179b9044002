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
    return entries[thread % entries.size()];
  }
  unsigned size() const { return entries.size(); }
};

/// The bits of an integer or index type; 0 for other types and past 64 bits.
unsigned getTrackedBitWidth(Type type);

/// Evaluates, on demand and for one warp width, the integers that depend only
/// on constants and thread ids. All arithmetic wraps as it does on the chip.
class ThreadValues {
public:
  ThreadValues(const DeviceCode &code, unsigned width)
      : code(code), width(width) {}

  /// The value in every thread, or null if it is not known.
  const ThreadTable *lookup(Value value);

  /// The value, if it is the same known one in every thread.
  std::optional<uint64_t> getConstant(Value value);

  /// `gpu.thread_id` along `dimension` for the code in `block`, if known.
  std::optional<ThreadTable> getThreadIds(Block *block, unsigned dimension);

  /// How many low bits of `value` are zero in every thread, at least.
  unsigned countLowZeros(Value value);

  /// Whether the sign bit of `value` is clear in every thread.
  bool isNonNegative(Value value);

private:
  std::optional<BlockShape> getBlock(Block *block) const;
  std::optional<ThreadTable> evaluateSource(Value value);
  std::optional<ThreadTable> evaluateHandleQuery(Operation *op) const;
  std::optional<ThreadTable> evaluateArithmetic(Operation *op);
  unsigned countLowZeros(Value value, unsigned &fuel);
  uint64_t getUpperBound(Value value, unsigned &fuel);

  const DeviceCode &code;
  unsigned width;
  DenseMap<Value, const ThreadTable *> tables;
  std::deque<ThreadTable> storage;
  size_t storedEntries = 0;
};

} // namespace mlir::warp

#endif // WARP_ANALYSIS_THREADVALUES_H
