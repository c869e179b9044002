//===- Row.cpp - A dialect of row-wise reductions -------------------------===//

#include "Row.h"

#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace row;

#include "RowDialect.cpp.inc"

#define GET_OP_CLASSES
#include "RowOps.cpp.inc"

void RowDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "RowOps.cpp.inc"
      >();
}

// One warp works on each row.
warp::DeclaredUniformity IndexOp::getResultUniformity(OpResult) {
  return warp::DeclaredUniformity::Warp;
}

// Lanes that ask about the same row get the same answer.
warp::DeclaredUniformity ExistsOp::getResultUniformity(OpResult) {
  return warp::DeclaredUniformity::Operands;
}
