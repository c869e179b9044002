//===- LaneFacts.h - Which lanes run an op or use a value -------*- C++ -*-===//

#ifndef WARP_LIB_CONVERSION_OPTIMIZE_LANEFACTS_H
#define WARP_LIB_CONVERSION_OPTIMIZE_LANEFACTS_H

#include "warp/Analysis/Handles.h"
#include "warp/Analysis/ThreadValues.h"

namespace mlir::warp {

/// Whether a warp of `width` lanes holds at most one group of a handle.
bool hasOneGroup(const HandleInfo &info, unsigned width);

/// Whether `split` cuts the very lanes that run it, and not an idle half.
bool splitsExecutingLanes(DivergeOp split, const Routine &routine,
                          const HandleAnalysis &handles);

/// Whether `value` is the number of the lane in every thread.
bool isLaneNumber(Value value, ThreadValues &values, unsigned width);

/// Asks about the first thread of each aligned run of `size` threads.
class FirstThreads {
public:
  FirstThreads(ThreadValues &values, const HandleAnalysis &handles,
               unsigned size, unsigned width)
      : values(values), handles(handles), size(size), width(width) {}

  /// Whether `condition` is false in all other threads.
  bool areSelectedBy(Value condition) const;

  /// Whether nothing would change if `value` were undefined in all others.
  bool areOnlyReadersOf(Value value) const;

private:
  bool areOnlyOnesIn(Region &region) const;
  bool areSelectedBy(Value condition, unsigned &fuel) const;
  bool areOnlyReadersOf(Value value, unsigned &fuel) const;

  ThreadValues &values;
  const HandleAnalysis &handles;
  unsigned size, width;
};

} // namespace mlir::warp

#endif // WARP_LIB_CONVERSION_OPTIMIZE_LANEFACTS_H
