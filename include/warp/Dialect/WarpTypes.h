//===- WarpTypes.h - Types and attributes of the dialect --------*- C++ -*-===//

#ifndef WARP_DIALECT_WARPTYPES_H
#define WARP_DIALECT_WARPTYPES_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/OpImplementation.h"
#include "warp/Dialect/LaneSet.h"
#include "warp/Dialect/WarpDialect.h"

#include "warp/Dialect/WarpEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "warp/Dialect/WarpAttrs.h.inc"

#define GET_TYPEDEF_CLASSES
#include "warp/Dialect/WarpTypes.h.inc"

namespace mlir::warp {

inline bool isHandle(Type type) { return isa<LanesType, TileType>(type); }

/// Whether `type` is one of the `!warp.lanes<dyn>` types.
bool isDynamicHandle(Type type);

/// The lanes of a static `!warp.lanes` type; nothing for any other type.
std::optional<LaneSet> getStaticSet(Type type);

/// Whether `type` is `all` or a tile, whose groups hold every position.
bool hasEveryPosition(Type type);

/// The width to which a handle type is pinned, or 0 if it is portable.
unsigned getPinnedWidth(Type type);

/// The widths that a type pinned to `pinnedWidth` (0 if portable) claims.
ArrayRef<unsigned> getClaimedWidths(unsigned pinnedWidth);

/// The number of positions on a handle in a warp of `width` lanes.
unsigned getPositionCount(Type handle, unsigned width);

/// Whether collectives can move values of `type` between lanes.
bool isPayload(Type type);

} // namespace mlir::warp

#endif // WARP_DIALECT_WARPTYPES_H
