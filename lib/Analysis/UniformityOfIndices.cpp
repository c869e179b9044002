//===- UniformityOfIndices.cpp - Aligned index arithmetic -----------------===//
//
// `(base + lane) / 32` is uniform when `base` is a multiple of 32, because the
// division reads only high bits, and the lane cannot carry into them. Reasoning
// by bits holds when sums wrap around.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "warp/Analysis/Uniformity.h"

using namespace mlir;
using namespace mlir::warp;

UniformityAnalysis::Fact UniformityAnalysis::ofHighBits(Value value,
                                                        unsigned lowBits) {
  unsigned fuel = 32;
  return ofHighBits(value, lowBits, fuel);
}

/// The fact of `value` without its `lowBits` lowest bits. The sign bit stays.
UniformityAnalysis::Fact
UniformityAnalysis::ofHighBits(Value value, unsigned lowBits, unsigned &fuel) {
  unsigned bits = getTrackedBitWidth(value.getType());
  if (!bits || !fuel)
    return use(value);
  --fuel;
  lowBits = std::min(lowBits, bits - 1);

  Operation *op = value.getDefiningOp();
  if (auto id = dyn_cast_if_present<gpu::GlobalIdOp>(op)) {
    std::optional<ThreadTable> ids = threadValues.getThreadIds(
        id->getBlock(), static_cast<unsigned>(id.getDimension()));
    if (!ids)
      return Level::Lane;
    uint64_t blockSize = *llvm::max_element(ids->entries) + 1;
    if (trace && lowBits)
      trace->push_back(value);
    return levels.ofTable(
        *ids, std::min<unsigned>(lowBits, llvm::countr_zero(blockSize)));
  }
  // A key says more whole than in parts.
  if (!lowBits || handles.isKey(value))
    return use(value);
  if (const ThreadTable *table = threadValues.lookup(value)) {
    if (trace)
      trace->push_back(value);
    return levels.ofTable(*table, lowBits);
  }

  auto ofBoth = [&](Value lhs, Value rhs, unsigned ignored) {
    return meet(ofHighBits(lhs, ignored, fuel), ofHighBits(rhs, ignored, fuel));
  };
  auto zeros = [&](Value term) {
    return std::min(lowBits, threadValues.countLowZeros(term));
  };
  if (scf::ForOp loop = scf::getForInductionVarOwner(value))
    return ofBoth(loop.getLowerBound(), loop.getStep(), zeros(loop.getStep()));
  if (!op)
    return use(value);
  if (auto sum = dyn_cast<arith::AddIOp>(op))
    return ofBoth(sum.getLhs(), sum.getRhs(),
                  std::max(zeros(sum.getLhs()), zeros(sum.getRhs())));
  if (auto rest = dyn_cast<arith::SubIOp>(op))
    return ofBoth(rest.getLhs(), rest.getRhs(), zeros(rest.getRhs()));
  if (auto rest = dyn_cast<arith::RemUIOp>(op))
    return ofBoth(rest.getLhs(), rest.getRhs(), zeros(rest.getRhs()));
  if (isa<arith::AndIOp, arith::OrIOp, arith::XOrIOp>(op))
    return ofBoth(op->getOperand(0), op->getOperand(1), lowBits);
  if (isa<arith::ExtUIOp, arith::ExtSIOp, arith::TruncIOp, arith::IndexCastOp,
          arith::IndexCastUIOp>(op))
    return ofHighBits(op->getOperand(0), lowBits, fuel);
  return use(value);
}

std::optional<UniformityAnalysis::Fact>
UniformityAnalysis::ofComparison(arith::CmpIOp op) {
  using arith::CmpIPredicate;
  // Each ordering asks whether `low < high`, or the opposite.
  Value low = op.getLhs();
  Value high = op.getRhs();
  switch (op.getPredicate()) {
  case CmpIPredicate::eq:
  case CmpIPredicate::ne:
    return std::nullopt;
  case CmpIPredicate::ugt:
  case CmpIPredicate::sgt:
  case CmpIPredicate::ule:
  case CmpIPredicate::sle:
    std::swap(low, high);
    break;
  default:
    break;
  }
  if (std::optional<uint64_t> limit = threadValues.getConstant(low))
    return ofHighBits(high, llvm::countr_one(*limit));
  return meet(ofHighBits(low, threadValues.countLowZeros(high)), use(high));
}

/// The fact of an op that ignores low bits of an operand, if `op` is one.
std::optional<UniformityAnalysis::Fact>
UniformityAnalysis::ofIndexArithmetic(Operation *op) {
  if (op->getNumOperands() != 2 ||
      !getTrackedBitWidth(op->getOperand(0).getType()))
    return std::nullopt;
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    return ofComparison(compare);

  Value lhs = op->getOperand(0);
  Value rhs = op->getOperand(1);
  if (isa<arith::ShRUIOp, arith::ShRSIOp>(op)) {
    uint64_t distance = threadValues.getConstant(rhs).value_or(0);
    return meet(ofHighBits(lhs, std::min<uint64_t>(distance, 64)), use(rhs));
  }
  if (isa<arith::AndIOp>(op)) {
    unsigned lowBits = threadValues.countLowZeros(op->getResult(0));
    return meet(ofHighBits(lhs, lowBits), ofHighBits(rhs, lowBits));
  }
  // Only a quotient that is rounded down ignores the low bits.
  bool roundsDown =
      isa<arith::DivUIOp>(op) ||
      (isa<arith::FloorDivSIOp>(op) && threadValues.isNonNegative(rhs)) ||
      (isa<arith::DivSIOp>(op) && threadValues.isNonNegative(lhs));
  if (roundsDown)
    return meet(ofHighBits(lhs, threadValues.countLowZeros(rhs)), use(rhs));
  return std::nullopt;
}
