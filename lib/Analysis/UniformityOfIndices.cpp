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

/// How many definitions one question may take apart.
static constexpr unsigned searchFuel = 8;

UniformityAnalysis::Fact UniformityAnalysis::ofHighBits(Value value,
                                                        unsigned lowBits) {
  unsigned fuel = searchFuel;
  return ofHighBits(value, lowBits, fuel);
}

UniformityAnalysis::Fact UniformityAnalysis::ofTripCount(Operation *op) {
  unsigned fuel = searchFuel;
  return ofTripCount(op, fuel);
}

/// Bits of an `scf.for`'s start below the alignment of its end and its step
/// never decide whether the counter has reached the end.
UniformityAnalysis::Fact UniformityAnalysis::ofTripCount(Operation *op,
                                                         unsigned &fuel) {
  auto loop = cast<scf::ForOp>(op);
  unsigned lowBits = std::min(threadValues.countLowZeros(loop.getUpperBound()),
                              threadValues.countLowZeros(loop.getStep()));
  return meet(ofHighBits(loop.getLowerBound(), lowBits, fuel),
              useAll({loop.getUpperBound(), loop.getStep()}));
}

/// The high bits of a sum, in which what thread ids add may also cancel out.
UniformityAnalysis::Fact UniformityAnalysis::ofSum(const ThreadSum &sum,
                                                   unsigned lowBits,
                                                   unsigned &fuel) {
  // No carry comes from the low bits if just one part has any, and is added
  // once.
  unsigned fewestZeros = sum.offsets.countLowZeros();
  for (const ThreadSum::Term &term : sum.terms) {
    lowBits =
        std::min(lowBits, term.isPlain ? std::max(fewestZeros, term.lowZeros)
                                       : term.lowZeros);
    fewestZeros = std::min(fewestZeros, term.lowZeros);
  }
  Fact fact = levels.ofTable(sum.offsets, lowBits);
  for (const ThreadSum::Term &term : sum.terms) {
    if (term.loop)
      meetInto(fact, term.value ? leavingLoop(term.loop, use(term.value))
                                : ofTripCount(term.loop, fuel));
    else if (term.value)
      meetInto(fact, term.lowZeros >= lowBits
                         ? use(term.value)
                         : ofHighBits(term.value, lowBits, fuel));
  }
  return fact;
}

std::optional<ThreadSum> UniformityAnalysis::splitSum(Value value) {
  return threadValues.splitSum(value,
                               [&](Value part) { return handles.isKey(part); });
}

/// The fact of `value` without its `lowBits` lowest bits. The sign bit stays.
UniformityAnalysis::Fact
UniformityAnalysis::ofHighBits(Value value, unsigned lowBits, unsigned &fuel) {
  unsigned bits = getTrackedBitWidth(value.getType());
  // A key says more whole than in parts.
  if (!bits || !lowBits || !fuel || handles.isKey(value))
    return use(value);
  --fuel;
  lowBits = std::min(lowBits, bits - 1);
  if (trace)
    trace->push_back(value);
  if (const ThreadTable *table = threadValues.lookup(value))
    return ofKnownTable(table, lowBits);
  if (std::optional<ThreadSum> sum = splitSum(value))
    return ofSum(*sum, lowBits, fuel);

  Operation *op = value.getDefiningOp();
  auto ofOperands = [&](unsigned ignored) {
    Fact fact;
    for (Value operand : op->getOperands())
      meetInto(fact, ofHighBits(operand, ignored, fuel));
    return fact;
  };
  if (isa_and_present<arith::AndIOp, arith::OrIOp, arith::XOrIOp,
                      arith::SelectOp, arith::ExtUIOp, arith::ExtSIOp,
                      arith::IndexCastOp, arith::IndexCastUIOp>(op))
    return ofOperands(lowBits);
  if (auto rest = dyn_cast_if_present<arith::RemUIOp>(op))
    return ofOperands(
        std::min(lowBits, threadValues.countLowZeros(rest.getRhs())));

  // Scaling by a power of two moves the line between low and high bits.
  if (!isa_and_present<arith::MulIOp, arith::DivUIOp, arith::ShLIOp,
                       arith::ShRUIOp, arith::ShRSIOp>(op))
    return use(value);
  std::optional<uint64_t> constant =
      threadValues.getConstant(op->getOperand(1));
  bool isShift = !isa<arith::MulIOp, arith::DivUIOp>(op);
  if (!constant ||
      (isShift ? *constant >= bits : !llvm::isPowerOf2_64(*constant)))
    return use(value);
  unsigned distance = isShift ? *constant : llvm::Log2_64(*constant);
  if (!isa<arith::MulIOp, arith::ShLIOp>(op))
    return ofHighBits(op->getOperand(0), lowBits + distance, fuel);
  return lowBits > distance
             ? ofHighBits(op->getOperand(0), lowBits - distance, fuel)
             : use(value);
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
  // Low bits do not matter if they are all zero in `high`, or one in `low`.
  unsigned lowBits = std::max(threadValues.countLowZeros(high),
                              threadValues.countLowOnes(low));
  return meet(ofHighBits(low, lowBits), ofHighBits(high, lowBits));
}

UniformityAnalysis::Fact
UniformityAnalysis::ofRoundedDown(Operation *division) {
  Value divisor = division->getOperand(1);
  return meet(
      ofHighBits(division->getOperand(0), threadValues.countLowZeros(divisor)),
      use(divisor));
}

/// The fact of an op that ignores low bits of an operand, if `op` is one.
std::optional<UniformityAnalysis::Fact>
UniformityAnalysis::ofIndexArithmetic(Operation *op) {
  if (isa<arith::SubIOp, gpu::GlobalIdOp>(op))
    if (std::optional<ThreadSum> sum = splitSum(op->getResult(0))) {
      unsigned fuel = 0;
      if (trace)
        llvm::append_range(*trace, op->getOperands());
      return ofSum(*sum, 0, fuel);
    }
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
    return ofRoundedDown(op);
  return std::nullopt;
}
