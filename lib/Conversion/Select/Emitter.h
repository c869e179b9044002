//===- Emitter.h - Building lane arithmetic ---------------------*- C++ -*-===//

#ifndef WARP_LIB_CONVERSION_SELECT_EMITTER_H
#define WARP_LIB_CONVERSION_SELECT_EMITTER_H

#include "../SelectionRules.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Builders.h"
#include "warp/Dialect/Kernels.h"

namespace mlir::warp {

class LaneTarget;

using Values = SmallVector<Value, 4>;

/// A value, or a number that takes the type of the other operand.
struct Operand {
  Operand(Value value) : value(value) {}
  Operand(uint64_t number) : number(number) {}
  Value value;
  uint64_t number = 0;
};

/// Builds the code of one routine for one target. Its arithmetic folds as it
/// goes, so constant offsets and masks cost nothing.
class Emitter : public ImplicitLocOpBuilder {
public:
  /// Starts at the top of the routine's `body`.
  Emitter(Block &body, const LaneTarget &target,
          std::optional<BlockShape> block, SelectionRules &usedRules);

  const LaneTarget &target;
  const unsigned width;
  const std::optional<BlockShape> block;

  void use(SelectionRule rule) { usedRules.insert(rule); }

  Value constant(Type type, uint64_t number);
  Value constant(const APInt &bits);
  Value i32(uint64_t number) { return constant(getI32Type(), number); }
  Value boolean(bool flag) { return constant(getI1Type(), flag); }

  Value add(Value a, Operand b) { return apply<arith::AddIOp>(a, b); }
  Value sub(Value a, Operand b) { return apply<arith::SubIOp>(a, b); }
  Value mul(Value a, Operand b) { return apply<arith::MulIOp>(a, b); }
  Value min(Value a, Operand b) { return apply<arith::MinUIOp>(a, b); }
  Value bitAnd(Value a, Operand b) { return apply<arith::AndIOp>(a, b); }
  Value bitOr(Value a, Operand b) { return apply<arith::OrIOp>(a, b); }
  Value bitXor(Value a, Operand b) { return apply<arith::XOrIOp>(a, b); }
  Value bitNot(Value a) { return bitXor(a, UINT64_MAX); }
  Value shl(Value a, Operand b) { return apply<arith::ShLIOp>(a, b); }
  Value shr(Value a, Operand b) { return apply<arith::ShRUIOp>(a, b); }
  Value sra(Value a, Operand b) { return apply<arith::ShRSIOp>(a, b); }
  Value eq(Value a, Operand b) { return cmp(arith::CmpIPredicate::eq, a, b); }
  Value ne(Value a, Operand b) { return cmp(arith::CmpIPredicate::ne, a, b); }
  Value ult(Value a, Operand b) { return cmp(arith::CmpIPredicate::ult, a, b); }
  Value uge(Value a, Operand b) { return cmp(arith::CmpIPredicate::uge, a, b); }
  Value select(Value condition, Value chosen, Operand otherwise);
  Values selectEach(Value condition, ValueRange chosen, ValueRange otherwise);

  /// Truncates or zero-extends an integer or index to `type`.
  Value resize(Value value, Type type);
  /// Sign-extends an integer that is not wider than `type`.
  Value extendSign(Value value, Type type);

  /// Runs `body` only where `condition` holds; other lanes get `otherwise`.
  Values guard(Value condition, function_ref<Values()> body,
               ValueRange otherwise = {});

  // Lanes and threads are numbered with `i32`.
  Value lane() const { return laneId; }
  /// A number that equals the lane's modulo the width, and may cost less.
  Value unmaskedLane() const { return laneSource; }
  Value thread();
  Value blockSize(unsigned dimension);
  Value threadCount();
  Value warp() { return shr(thread(), llvm::Log2_32(width)); }
  Value warpCount();
  /// The first lane of this lane's aligned run of `size`, and its place there.
  Value tileStart(unsigned size);
  Value tilePosition(unsigned size);
  /// Whether this lane is in the higher of two neighbouring runs of `size`.
  Value isInUpperRun(unsigned size) { return ne(bitAnd(lane(), size), 0); }

  // Masks have the target's mask type.
  Value mask(uint64_t bits);
  Value lanesBelow(Value lane) { return sub(shl(mask(1), lane), 1); }
  Value hasLane(Value mask, Value lane);
  /// Whether this lane is in the constant set `lanes`.
  Value isInSet(uint64_t lanes);
  Value countLanes(Value mask);
  /// These are undefined for an empty mask.
  Value lowestLane(Value mask);
  Value highestLane(Value mask);

private:
  Value like(Value model, Operand operand);
  Value cmp(arith::CmpIPredicate predicate, Value a, Operand b);
  Value threadId(unsigned dimension);

  template <typename Op>
  Value apply(Value a, Operand b) {
    return createOrFold<Op>(a, like(a, b));
  }

  SelectionRules &usedRules;
  Value laneSource, laneId;
};

} // namespace mlir::warp

#endif // WARP_LIB_CONVERSION_SELECT_EMITTER_H
