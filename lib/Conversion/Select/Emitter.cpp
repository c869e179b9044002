//===- Emitter.cpp - Building lane arithmetic -----------------------------===//

#include "Emitter.h"

#include "LaneTarget.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::warp;

Emitter::Emitter(Block &body, const LaneTarget &target,
                 std::optional<BlockShape> block, SelectionRules &usedRules)
    : ImplicitLocOpBuilder(body.getParentOp()->getLoc(), &body, body.begin()),
      target(target), width(target.width), block(block), usedRules(usedRules) {
  // Kernels have their thread id at hand, while the lane id costs AMD chips two
  // instructions and NVIDIA chips a slow read.
  bool xHoldsLane = block && ((*block)[0] % width == 0 ||
                              (*block)[0] == countThreads(*block));
  laneSource = xHoldsLane ? threadId(0)
                          : resize(gpu::LaneIdOp::create(*this, IntegerAttr()),
                                   getI32Type());
  laneId = xHoldsLane ? bitAnd(laneSource, width - 1) : laneSource;
}

Value Emitter::constant(Type type, uint64_t number) {
  unsigned bits = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  // Sign extension keeps "all ones" true for types past 64 bits.
  return arith::ConstantOp::create(
      *this, getIntegerAttr(type, APInt(64, number).sextOrTrunc(bits)));
}

Value Emitter::constant(const APInt &bits) {
  return arith::ConstantOp::create(
      *this, getIntegerAttr(getIntegerType(bits.getBitWidth()), bits));
}

Value Emitter::like(Value model, Operand operand) {
  return operand.value ? resize(operand.value, model.getType())
                       : constant(model.getType(), operand.number);
}

Value Emitter::cmp(arith::CmpIPredicate predicate, Value a, Operand b) {
  return createOrFold<arith::CmpIOp>(predicate, a, like(a, b));
}

Value Emitter::select(Value condition, Value chosen, Operand otherwise) {
  return createOrFold<arith::SelectOp>(condition, chosen,
                                       like(chosen, otherwise));
}

Values Emitter::selectEach(Value condition, ValueRange chosen,
                           ValueRange otherwise) {
  Values results;
  for (auto [first, second] : llvm::zip_equal(chosen, otherwise))
    results.push_back(select(condition, first, second));
  return results;
}

Value Emitter::resize(Value value, Type type) {
  Type from = value.getType();
  if (from == type)
    return value;
  if (from.isIndex() || type.isIndex())
    return createOrFold<arith::IndexCastUIOp>(type, value);
  if (from.getIntOrFloatBitWidth() < type.getIntOrFloatBitWidth())
    return createOrFold<arith::ExtUIOp>(type, value);
  return createOrFold<arith::TruncIOp>(type, value);
}

Value Emitter::extendSign(Value value, Type type) {
  return value.getType() == type ? value
                                 : createOrFold<arith::ExtSIOp>(type, value);
}

Values Emitter::guard(Value condition, function_ref<Values()> body,
                      ValueRange otherwise) {
  if (matchPattern(condition, m_One()))
    return body();
  auto branch = scf::IfOp::create(*this, otherwise.getTypes(), condition,
                                  /*addThenBlock=*/true,
                                  /*addElseBlock=*/!otherwise.empty());
  InsertionGuard restore(*this);
  setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(*this, body());
  if (!otherwise.empty()) {
    setInsertionPointToStart(branch.elseBlock());
    scf::YieldOp::create(*this, otherwise);
  }
  return branch.getResults();
}

Value Emitter::threadId(unsigned dimension) {
  if (block && (*block)[dimension] == 1)
    return i32(0);
  return resize(
      gpu::ThreadIdOp::create(*this, static_cast<gpu::Dimension>(dimension)),
      getI32Type());
}

Value Emitter::blockSize(unsigned dimension) {
  if (block)
    return i32((*block)[dimension]);
  return resize(
      gpu::BlockDimOp::create(*this, static_cast<gpu::Dimension>(dimension)),
      getI32Type());
}

Value Emitter::thread() {
  Value linear = threadId(2);
  for (unsigned dimension : {1, 0}) {
    linear = mul(linear, blockSize(dimension));
    linear = add(linear, threadId(dimension));
  }
  return linear;
}

Value Emitter::threadCount() {
  Value count = blockSize(0);
  for (unsigned dimension : {1, 2})
    count = mul(count, blockSize(dimension));
  return count;
}

Value Emitter::warpCount() {
  return shr(add(threadCount(), width - 1), llvm::Log2_32(width));
}

Value Emitter::tileStart(unsigned size) {
  return size >= width ? i32(0) : bitAnd(lane(), width - size);
}

Value Emitter::tilePosition(unsigned size) {
  return size >= width ? lane() : bitAnd(lane(), size - 1);
}

Value Emitter::mask(uint64_t bits) {
  return constant(getIntegerType(target.maskBits), bits);
}

Value Emitter::hasLane(Value mask, Value lane) {
  return ne(bitAnd(shr(mask, lane), 1), 0);
}

Value Emitter::isInSet(uint64_t lanes) {
  uint64_t others = lowLanes(width) & ~lanes;
  if (lanes == 1 || others == 1)
    return lanes == 1 ? eq(lane(), 0) : ne(lane(), 0);
  for (unsigned bit = 1; bit < width; bit *= 2) {
    // The lanes whose number lacks `bit`: 0x5555..., 0x3333..., and so on.
    uint64_t without = UINT64_MAX / (lowLanes(bit) + 2) & lowLanes(width);
    if (lanes == without || others == without)
      return eq(bitAnd(lane(), bit), lanes == without ? 0 : bit);
  }
  return hasLane(mask(lanes), lane());
}

Value Emitter::countLanes(Value mask) {
  return resize(createOrFold<math::CtPopOp>(mask), getI32Type());
}

Value Emitter::lowestLane(Value mask) {
  if (std::optional<int64_t> bits = getConstantIntValue(mask))
    return i32(llvm::countr_zero<uint64_t>(*bits));
  return target.lowestLane(*this, mask);
}

Value Emitter::highestLane(Value mask) {
  if (APInt bits; matchPattern(mask, m_ConstantInt(&bits)))
    return i32(bits.logBase2());
  return target.highestLane(*this, mask);
}
