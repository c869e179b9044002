//===- NVVMRedux.h - Reductions by redux.sync -------------------*- C++ -*-===//

#ifndef WARP_LIB_CONVERSION_SELECT_NVVMREDUX_H
#define WARP_LIB_CONVERSION_SELECT_NVVMREDUX_H

#include "LaneTarget.h"

namespace mlir::warp {

/// Whether one `redux.sync`, and little else, gives the total of a `type`.
bool isOneRedux(const Chip &chip, const Group &group, const Combiner &combiner,
                Type type);

/// Reduces by a built-in kind; gives no values if shuffles do it better.
Values reduceByRedux(Emitter &emit, const Chip &chip, const Group &group,
                     const Combiner &combiner, Value value);

} // namespace mlir::warp

#endif // WARP_LIB_CONVERSION_SELECT_NVVMREDUX_H
