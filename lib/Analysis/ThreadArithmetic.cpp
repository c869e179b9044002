//===- ThreadArithmetic.cpp - Integer ops applied to every thread ---------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "warp/Analysis/ThreadValues.h"
#include "warp/Dialect/LaneSet.h"

using namespace mlir;
using namespace mlir::warp;

namespace {
/// The operands of one op, from which it makes result tables.
class Evaluator {
public:
  using Result = std::optional<ThreadTable>;

  Evaluator(Operation *op, ArrayRef<const ThreadTable *> operands)
      : operands(operands),
        bits(getTrackedBitWidth(op->getOperand(0).getType())),
        resultMask(lowLanes(getTrackedBitWidth(op->getResult(0).getType()))) {}

  /// Calls `apply` on the first and the last operand of each thread.
  template <typename Apply>
  ThreadTable onUnsigned(Apply apply) const {
    const ThreadTable &lhs = *operands.front();
    const ThreadTable &rhs = *operands.back();
    ThreadTable result;
    result.entries.resize(std::max(lhs.size(), rhs.size()));
    if (rhs.size() == 1) {
      uint64_t constant = rhs[0];
      for (auto [out, in] : llvm::zip_first(result.entries, lhs.entries))
        out = apply(in, constant) & resultMask;
    } else {
      for (auto [thread, out] : llvm::enumerate(result.entries))
        out = apply(lhs[thread], rhs[thread]) & resultMask;
    }
    return result;
  }

  template <typename Apply>
  ThreadTable onSigned(Apply apply) const {
    return onUnsigned([&](uint64_t a, uint64_t b) {
      return static_cast<uint64_t>(
          apply(llvm::SignExtend64(a, bits), llvm::SignExtend64(b, bits)));
    });
  }

  template <typename Apply>
  Result divideUnsigned(Apply apply) const {
    return hasDivisor(0) ? Result() : onUnsigned(apply);
  }

  /// Dividing by -1 may overflow, and is too rare to be worth telling when.
  template <typename Apply>
  Result divideSigned(Apply apply) const {
    return hasDivisor(0) || hasDivisor(lowLanes(bits)) ? Result()
                                                       : onSigned(apply);
  }

  bool shiftFits() const {
    return *llvm::max_element(operands.back()->entries) < bits;
  }

  ThreadTable compare(arith::CmpIPredicate predicate) const {
    // A predicate is the set of orders in which it holds.
    auto holdsFor = [&](unsigned a, unsigned b) {
      return arith::applyCmpPredicate(predicate, APInt(8, a), APInt(8, b));
    };
    bool less = holdsFor(0, 1), equal = holdsFor(0, 0),
         greater = holdsFor(1, 0);
    auto apply = [=](auto a, auto b) -> uint64_t {
      return (less && a < b) || (equal && a == b) || (greater && a > b);
    };
    bool isSigned = holdsFor(0x80, 0) != greater;
    return isSigned ? onSigned(apply) : onUnsigned(apply);
  }

  ThreadTable select() const {
    ThreadTable result;
    result.entries.resize(std::max(
        {operands[0]->size(), operands[1]->size(), operands[2]->size()}));
    for (auto [thread, out] : llvm::enumerate(result.entries))
      out = (*operands[(*operands[0])[thread] ? 1 : 2])[thread];
    return result;
  }

private:
  bool hasDivisor(uint64_t divisor) const {
    return llvm::is_contained(operands.back()->entries, divisor);
  }

  ArrayRef<const ThreadTable *> operands;
  unsigned bits;
  uint64_t resultMask;
};
} // namespace

std::optional<ThreadTable>
warp::evaluateInEachThread(Operation *op,
                           ArrayRef<const ThreadTable *> operands) {
  using Result = Evaluator::Result;
  Evaluator each(op, operands);
  auto min = [](auto a, auto b) { return std::min(a, b); };
  auto max = [](auto a, auto b) { return std::max(a, b); };
  auto same = [](auto a, auto) { return a; };
  auto shiftLeft = [](auto a, auto b) { return a << b; };
  auto shiftRight = [](auto a, auto b) { return a >> b; };

  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    return each.compare(compare.getPredicate());
  if (auto compare = dyn_cast<index::CmpOp>(op))
    return each.compare(
        *arith::symbolizeCmpIPredicate(stringifyEnum(compare.getPred())));
  if (isa<arith::SelectOp>(op))
    return each.select();
  if (isa<arith::AddIOp, index::AddOp>(op))
    return each.onUnsigned(std::plus<>());
  if (isa<arith::SubIOp, index::SubOp>(op))
    return each.onUnsigned(std::minus<>());
  if (isa<arith::MulIOp, index::MulOp>(op))
    return each.onUnsigned(std::multiplies<>());
  if (isa<arith::AndIOp, index::AndOp>(op))
    return each.onUnsigned(std::bit_and<>());
  if (isa<arith::OrIOp, index::OrOp>(op))
    return each.onUnsigned(std::bit_or<>());
  if (isa<arith::XOrIOp, index::XOrOp>(op))
    return each.onUnsigned(std::bit_xor<>());
  if (isa<arith::MinUIOp, index::MinUOp>(op))
    return each.onUnsigned(min);
  if (isa<arith::MaxUIOp, index::MaxUOp>(op))
    return each.onUnsigned(max);
  if (isa<arith::MinSIOp, index::MinSOp>(op))
    return each.onSigned(min);
  if (isa<arith::MaxSIOp, index::MaxSOp>(op))
    return each.onSigned(max);
  if (isa<arith::ShLIOp, index::ShlOp>(op))
    return each.shiftFits() ? each.onUnsigned(shiftLeft) : Result();
  if (isa<arith::ShRUIOp, index::ShrUOp>(op))
    return each.shiftFits() ? each.onUnsigned(shiftRight) : Result();
  if (isa<arith::ShRSIOp, index::ShrSOp>(op))
    return each.shiftFits() ? each.onSigned(shiftRight) : Result();
  if (isa<arith::DivUIOp, index::DivUOp>(op))
    return each.divideUnsigned(std::divides<>());
  if (isa<arith::RemUIOp, index::RemUOp>(op))
    return each.divideUnsigned(std::modulus<>());
  if (isa<arith::CeilDivUIOp, index::CeilDivUOp>(op))
    return each.divideUnsigned(
        [](uint64_t a, uint64_t b) { return llvm::divideCeil(a, b); });
  if (isa<arith::DivSIOp, index::DivSOp>(op))
    return each.divideSigned(std::divides<>());
  if (isa<arith::RemSIOp, index::RemSOp>(op))
    return each.divideSigned(std::modulus<>());
  if (isa<arith::FloorDivSIOp, index::FloorDivSOp>(op))
    return each.divideSigned(llvm::divideFloorSigned<int64_t, int64_t>);
  if (isa<arith::CeilDivSIOp, index::CeilDivSOp>(op))
    return each.divideSigned(llvm::divideCeilSigned<int64_t, int64_t>);
  if (isa<arith::ExtUIOp, arith::TruncIOp, arith::IndexCastUIOp,
          index::CastUOp>(op))
    return each.onUnsigned(same);
  if (isa<arith::ExtSIOp, arith::IndexCastOp, index::CastSOp>(op))
    return each.onSigned(same);
  return std::nullopt;
}
