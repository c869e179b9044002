//===- ROCDLReductions.h - Reductions and scans by DPP ----------*- C++ -*-===//

#ifndef WARP_LIB_CONVERSION_SELECT_ROCDLREDUCTIONS_H
#define WARP_LIB_CONVERSION_SELECT_ROCDLREDUCTIONS_H

#include "LaneTarget.h"

namespace mlir::warp::amd {

/// Reduces by a built-in kind; gives no values if the plain tree is as good.
Values reduce(Emitter &emit, const Chip &chip, const Group &group,
              const Combiner &combiner, Value value);

/// The inclusive scan of whole runs, or of segments of them.
Values scan(Emitter &emit, const Chip &chip, const Group &group,
            const Combiner &combiner, ValueRange values);

} // namespace mlir::warp::amd

#endif // WARP_LIB_CONVERSION_SELECT_ROCDLREDUCTIONS_H
