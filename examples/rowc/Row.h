//===- Row.h - A dialect of row-wise reductions -----------------*- C++ -*-===//

#ifndef ROWC_ROW_H
#define ROWC_ROW_H

#include "mlir/IR/BuiltinOps.h"
#include "warp/Dialect/WarpOps.h"

#include "RowDialect.h.inc"

#define GET_OP_CLASSES
#include "RowOps.h.inc"

namespace row {

/// Turns each function of `module` into a checked kernel with one warp per row.
mlir::LogicalResult lowerToWarp(mlir::ModuleOp module);

} // namespace row

#endif // ROWC_ROW_H
