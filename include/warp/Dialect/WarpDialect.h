//===- WarpDialect.h - The warp dialect -------------------------*- C++ -*-===//

#ifndef WARP_DIALECT_WARPDIALECT_H
#define WARP_DIALECT_WARPDIALECT_H

#include "mlir/IR/Dialect.h"

#include "warp/Dialect/WarpDialect.h.inc"

#endif // WARP_DIALECT_WARPDIALECT_H
