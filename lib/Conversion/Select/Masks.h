//===- Masks.h - Lowering of !warp.mask -------------------------*- C++ -*-===//

#ifndef WARP_LIB_CONVERSION_SELECT_MASKS_H
#define WARP_LIB_CONVERSION_SELECT_MASKS_H

#include "Emitter.h"

namespace mlir::warp {

/// Masks and handle arguments keep their types until all ops are lowered, so
/// the IR stays valid. These cross to and from the integer that holds them.
Value toInteger(Emitter &emit, Value maskOrHandle);
Value fromInteger(Emitter &emit, Value bits, Type maskOrHandle);

/// Whether `position`, which may be past the warp, is in `mask`.
Value emitMaskTest(Emitter &emit, Value mask, Value position);

/// Lowers one of the `warp.mask` ops, to an integer.
Value emitMaskOp(Emitter &emit, Operation *op);

/// Turns every mask and handle type that is left under `root` into `integer`.
void replaceWarpTypes(Operation *root, Type integer);

} // namespace mlir::warp

#endif // WARP_LIB_CONVERSION_SELECT_MASKS_H
