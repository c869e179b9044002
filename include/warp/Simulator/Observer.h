//===- Observer.h - Watching values while a kernel runs ---------*- C++ -*-===//

#ifndef WARP_SIMULATOR_OBSERVER_H
#define WARP_SIMULATOR_OBSERVER_H

#include "mlir/IR/Block.h"

namespace mlir::warp::sim {

/// Is told whenever a warp starts or ends a block of IR.
class Observer {
public:
  /// One value in each lane of a warp. A handle is the mask of the lane's
  /// group, or 0 in a lane that it lacks.
  struct Sample {
    const uint64_t *lanes;
    uint64_t undefined;
  };

  virtual ~Observer() = default;

  /// The scalars of up to 64 bits, masks and handles to sample at the end of
  /// `block`. Asked once, during translation.
  virtual ArrayRef<Value> watch(Block &block) = 0;
  virtual void enter(Block &block, unsigned warp) = 0;
  /// `active` has the lanes that ran the block together.
  virtual void leave(Block &block, unsigned warp, uint64_t active,
                     ArrayRef<Sample> samples) = 0;
};

} // namespace mlir::warp::sim

#endif // WARP_SIMULATOR_OBSERVER_H
