//===- IndexBounds.cpp - What is known of integers that are not tables ----===//
//
// Each question looks at a bounded number of definitions, which keeps the
// analysis linear.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "warp/Analysis/ThreadValues.h"
#include "warp/Dialect/LaneSet.h"

using namespace mlir;
using namespace mlir::warp;

static constexpr unsigned searchFuel = 32;

//===----------------------------------------------------------------------===//
// Loop counters
//===----------------------------------------------------------------------===//

/// Upstream's helper also answers for the values that a loop carries.
static scf::ForOp getLoopCountedBy(Value value) {
  scf::ForOp loop = scf::getForInductionVarOwner(value);
  return loop && loop.getInductionVar() == value ? loop : scf::ForOp();
}

/// The body of an `scf.while` gets its arguments from the condition.
static Value skipForwarding(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  auto loop = argument
                  ? dyn_cast<scf::WhileOp>(argument.getOwner()->getParentOp())
                  : scf::WhileOp();
  if (!loop || argument.getOwner() != loop.getAfterBody())
    return value;
  return loop.getConditionOp().getArgs()[argument.getArgNumber()];
}

namespace {
/// A value that begins as `start`, and to which each iteration adds `steps`.
struct Counter {
  Value start;
  SmallVector<Value, 2> steps;
  Operation *loop;
};
} // namespace

/// What `value` is in an iteration of an `scf.while` that goes on because
/// `flag` is true. A lifted `cf` loop has its body in an `scf.if`, whose other
/// side ends the loop.
static Value resolveWhenContinuing(Value value, Value flag, unsigned &fuel) {
  for (; fuel; --fuel) {
    auto branch = value.getDefiningOp<scf::IfOp>();
    if (!branch)
      break;
    auto yielded = [&](Value result, unsigned side) {
      return branch->getRegion(side).front().getTerminator()->getOperand(
          cast<OpResult>(result).getResultNumber());
    };
    unsigned side = 0;
    if (flag != branch.getCondition()) {
      if (auto narrow = flag.getDefiningOp<arith::TruncIOp>())
        flag = narrow.getIn();
      if (flag.getDefiningOp() != branch)
        break;
      side = matchPattern(yielded(flag, 0), m_Zero());
      if (!matchPattern(yielded(flag, 1 - side), m_Zero()))
        break;
      flag = yielded(flag, side);
    }
    value = yielded(value, side);
  }
  return value;
}

/// Whether `sum` is `base` plus other terms, which then go to `steps`.
static bool findSteps(Value sum, Value base, SmallVectorImpl<Value> &steps,
                      unsigned &fuel) {
  sum = skipForwarding(sum);
  if (sum == base)
    return true;
  auto add = sum.getDefiningOp<arith::AddIOp>();
  if (!add || !fuel)
    return false;
  --fuel;
  for (unsigned side : {0, 1})
    if (findSteps(add->getOperand(side), base, steps, fuel)) {
      steps.push_back(add->getOperand(1 - side));
      return true;
    }
  return false;
}

static std::optional<Counter> findCounter(Value value) {
  if (scf::ForOp loop = getLoopCountedBy(value))
    return Counter{loop.getLowerBound(), {loop.getStep()}, loop};
  // After unrolling, a second loop goes on from the result of the first.
  if (auto loop = value.getDefiningOp<scf::ForOp>())
    value = loop.getRegionIterArg(cast<OpResult>(value).getResultNumber());
  auto argument = dyn_cast<BlockArgument>(value);
  Operation *owner = argument ? argument.getOwner()->getParentOp() : nullptr;
  if (!isa_and_present<scf::ForOp, scf::WhileOp>(owner))
    return std::nullopt;
  auto loop = cast<LoopLikeOpInterface>(owner);
  OpOperand *start = loop.getTiedLoopInit(argument);
  if (!start)
    return std::nullopt;
  Counter counter{start->get(), {}, loop};
  unsigned fuel = searchFuel;
  Value next = loop.getTiedLoopYieldedValue(argument)->get();
  if (auto open = dyn_cast<scf::WhileOp>(owner))
    next = resolveWhenContinuing(skipForwarding(next),
                                 open.getConditionOp().getCondition(), fuel);
  if (!findSteps(next, value, counter.steps, fuel))
    return std::nullopt;
  return counter;
}

//===----------------------------------------------------------------------===//
// Sums
//===----------------------------------------------------------------------===//

static bool isCast(Operation *op) {
  return isa_and_present<arith::ExtUIOp, arith::ExtSIOp, arith::TruncIOp,
                         arith::IndexCastOp, arith::IndexCastUIOp>(op);
}

static void addOffsets(ThreadSum &sum, const ThreadTable &table,
                       bool isNegated) {
  ThreadTable total;
  total.entries.resize(std::max(sum.offsets.size(), table.size()));
  for (auto [thread, entry] : llvm::enumerate(total.entries))
    entry = sum.offsets[thread] + (isNegated ? -table[thread] : table[thread]);
  sum.offsets = std::move(total);
}

/// Adds the parts of `value` to `sum`, or returns false if it has none.
bool ThreadValues::addParts(ThreadSum &sum, Value value, bool isNegated,
                            function_ref<bool(Value)> isOpaque,
                            unsigned &fuel) {
  if (!fuel)
    return false;
  --fuel;
  auto add = [&](Value part, bool negate = false) {
    negate ^= isNegated;
    if (!isOpaque || !isOpaque(part)) {
      if (const ThreadTable *table = lookup(part))
        return addOffsets(sum, *table, negate);
      if (addParts(sum, part, negate, isOpaque, fuel))
        return;
    }
    sum.terms.push_back({part, countLowZeros(part), !negate});
  };

  Operation *op = value.getDefiningOp();
  unsigned sourceBits =
      isCast(op) ? getTrackedBitWidth(op->getOperand(0).getType()) : 0;
  if (Value source = skipForwarding(value); source != value) {
    add(source);
  } else if (std::optional<Counter> counter = findCounter(value)) {
    add(counter->start);
    for (Value step : counter->steps)
      sum.terms.push_back({step, countLowZeros(step), false, counter->loop});
    // A loop's result also depends on how often the loop ran.
    if (op)
      sum.terms.push_back({{}, /*lowZeros=*/64, false, counter->loop});
  } else if (isa_and_present<arith::AddIOp, arith::SubIOp>(op)) {
    add(op->getOperand(0));
    add(op->getOperand(1), isa<arith::SubIOp>(op));
  } else if (sourceBits >= getTrackedBitWidth(value.getType())) {
    // Dropping high bits commutes with adding; making up new ones does not.
    add(op->getOperand(0));
  } else if (auto id = dyn_cast_if_present<gpu::GlobalIdOp>(op)) {
    auto dimension = static_cast<unsigned>(id.getDimension());
    const ThreadTable *ids = getThreadIds(id->getBlock(), dimension);
    if (!ids)
      return false;
    addOffsets(sum, *ids, isNegated);
    unsigned blockSize = (*code.getRoutineOf(id->getBlock())->block)[dimension];
    sum.terms.push_back({{}, unsigned(llvm::countr_zero(blockSize)), false});
  } else {
    return false;
  }
  return true;
}

std::optional<ThreadSum>
ThreadValues::splitSum(Value value, function_ref<bool(Value)> isOpaque) {
  unsigned bits = getTrackedBitWidth(value.getType());
  unsigned fuel = searchFuel;
  ThreadSum sum;
  if (!bits || !addParts(sum, value, /*isNegated=*/false, isOpaque, fuel))
    return std::nullopt;
  for (uint64_t &entry : sum.offsets.entries)
    entry &= lowLanes(bits);
  return sum;
}

/// Evaluates the likes of `(base + tid) % 32`, where aligned terms drop out.
std::optional<ThreadTable> ThreadValues::evaluateLowBits(Operation *op) {
  if (!isa<arith::AndIOp, arith::RemUIOp, arith::RemSIOp>(op))
    return std::nullopt;
  std::optional<uint64_t> constant = getConstant(op->getOperand(1));
  bool isRemainder = !isa<arith::AndIOp>(op);
  if (!constant || (isRemainder && !llvm::isPowerOf2_64(*constant)))
    return std::nullopt;
  uint64_t kept = *constant - isRemainder;
  Value whole = op->getOperand(0);
  std::optional<ThreadSum> sum = splitSum(whole);
  if (!sum)
    sum.emplace().terms.push_back({whole, countLowZeros(whole), true});
  if (llvm::any_of(sum->terms,
                   [&](const ThreadSum::Term &term) {
                     return kept & ~lowLanes(term.lowZeros);
                   }) ||
      (isa<arith::RemSIOp>(op) && !isNonNegative(whole)))
    return std::nullopt;
  for (uint64_t &entry : sum->offsets.entries)
    entry &= kept;
  return std::move(sum->offsets);
}

//===----------------------------------------------------------------------===//
// Alignment
//===----------------------------------------------------------------------===//

unsigned ThreadValues::countLowZeros(Value value) {
  unsigned fuel = searchFuel;
  return countLowZeros(value, fuel);
}

unsigned ThreadValues::countLowOnes(Value value) {
  std::optional<ThreadSum> sum;
  if (const ThreadTable *table = lookup(value))
    sum = {*table, {}};
  else
    sum = splitSum(value);
  if (!sum)
    return 0;
  unsigned count = 64;
  for (uint64_t offset : sum->offsets.entries)
    count = std::min<unsigned>(count, llvm::countr_one(offset));
  for (const ThreadSum::Term &term : sum->terms)
    count = std::min(count, term.lowZeros);
  return count;
}

unsigned ThreadValues::countLowZeros(Value value, unsigned &fuel) {
  unsigned bits = getTrackedBitWidth(value.getType());
  if (!bits || !fuel)
    return 0;
  --fuel;
  value = skipForwarding(value);
  if (const ThreadTable *table = lookup(value))
    return std::min(bits, table->countLowZeros());
  auto zeros = [&](Value operand) { return countLowZeros(operand, fuel); };
  auto fewer = [&](Value lhs, Value rhs) {
    unsigned count = zeros(rhs);
    return count ? std::min(count, zeros(lhs)) : 0;
  };
  if (std::optional<Counter> counter = findCounter(value)) {
    unsigned count = bits;
    for (Value step : counter->steps)
      count = std::min(count, zeros(step));
    return count ? std::min(count, zeros(counter->start)) : 0;
  }
  Operation *op = value.getDefiningOp();
  if (!op)
    return 0;

  unsigned count = 0;
  if (isa<arith::AddIOp, arith::SubIOp, arith::OrIOp, arith::XOrIOp,
          arith::MinUIOp, arith::MinSIOp, arith::MaxUIOp, arith::MaxSIOp>(op)) {
    count = fewer(op->getOperand(0), op->getOperand(1));
  } else if (auto select = dyn_cast<arith::SelectOp>(op)) {
    count = fewer(select.getTrueValue(), select.getFalseValue());
  } else if (isa<arith::AndIOp, arith::MulIOp>(op)) {
    // Constants stand on the right, so that side goes before the fuel does.
    unsigned rhs = zeros(op->getOperand(1));
    unsigned lhs = zeros(op->getOperand(0));
    count = isa<arith::MulIOp>(op) ? lhs + rhs : std::max(lhs, rhs);
  } else if (auto shift = dyn_cast<arith::ShLIOp>(op)) {
    count =
        zeros(shift.getLhs()) + getConstant(shift.getRhs()).value_or(0) % bits;
  } else if (isCast(op)) {
    count = zeros(op->getOperand(0));
  }
  return std::min(count, bits);
}

//===----------------------------------------------------------------------===//
// Sign
//===----------------------------------------------------------------------===//

bool ThreadValues::isNonNegative(Value value) {
  unsigned bits = getTrackedBitWidth(value.getType());
  unsigned fuel = searchFuel;
  return bits && getUpperBound(value, fuel) <= lowLanes(bits - 1);
}

/// The most blocks along the axis of `op`, by what it and its kernel state.
template <typename Op>
static uint64_t getGridBound(Op op) {
  uint64_t bound = maxGridBlocks;
  if (std::optional<APInt> stated = op.getUpperBound())
    bound = stated->getLimitedValue(bound);
  auto kernel = op->template getParentOfType<gpu::GPUFuncOp>();
  std::optional<ArrayRef<int32_t>> grid =
      kernel ? kernel.getKnownGridSize() : std::nullopt;
  if (grid && grid->size() == 3)
    bound = std::min<uint64_t>(
        bound, (*grid)[static_cast<unsigned>(op.getDimension())]);
  return bound;
}

/// An upper bound of `value` as an unsigned number.
uint64_t ThreadValues::getUpperBound(Value value, unsigned &fuel) {
  unsigned bits = getTrackedBitWidth(value.getType());
  uint64_t unknown = bits ? lowLanes(bits) : UINT64_MAX;
  uint64_t maxSigned = unknown / 2;
  if (!bits || !fuel)
    return unknown;
  --fuel;
  value = skipForwarding(value);
  if (const ThreadTable *table = lookup(value))
    return *llvm::max_element(table->entries);
  if (scf::ForOp loop = getLoopCountedBy(value)) {
    // The counter rises from its start and stays below the end.
    bool isBounded = loop.getUnsignedCmp() ||
                     getUpperBound(loop.getLowerBound(), fuel) <= maxSigned;
    if (!isBounded)
      return unknown;
    uint64_t end = getUpperBound(loop.getUpperBound(), fuel);
    return loop.getUnsignedCmp() ? end : std::min(end, maxSigned);
  }
  Operation *op = value.getDefiningOp();
  if (isa_and_present<gpu::ThreadIdOp, gpu::BlockDimOp, gpu::SubgroupIdOp>(op))
    return maxBlockThreads;
  if (auto id = dyn_cast_if_present<gpu::BlockIdOp>(op))
    return getGridBound(id);
  if (auto size = dyn_cast_if_present<gpu::GridDimOp>(op))
    return getGridBound(size);
  if (auto id = dyn_cast_if_present<gpu::GlobalIdOp>(op))
    return getGridBound(id) * maxBlockThreads;
  if (auto argument = dyn_cast<BlockArgument>(value);
      argument && isa<gpu::LaunchOp>(argument.getOwner()->getParentOp()))
    return maxGridBlocks;
  if (!op)
    return unknown;

  auto operand = [&](unsigned index) {
    return getUpperBound(op->getOperand(index), fuel);
  };
  uint64_t bound = unknown;
  if (isa<arith::AddIOp, arith::MulIOp>(op)) {
    uint64_t rhs = operand(1);
    uint64_t lhs = operand(0);
    bound = isa<arith::AddIOp>(op) ? llvm::SaturatingAdd(lhs, rhs)
                                   : llvm::SaturatingMultiply(lhs, rhs);
    if (cast<arith::ArithIntegerOverflowFlagsInterface>(op).hasNoSignedWrap() &&
        std::max(lhs, rhs) <= maxSigned)
      bound = std::min(bound, maxSigned);
  } else if (isa<arith::AndIOp, arith::MinUIOp, arith::RemUIOp>(op)) {
    bound = operand(1);
    bound = std::min(bound, operand(0));
  } else if (isa<arith::DivUIOp, arith::ShRUIOp, arith::ExtUIOp,
                 arith::TruncIOp, arith::IndexCastUIOp>(op)) {
    bound = operand(0);
  } else if (isa<arith::DivSIOp, arith::RemSIOp, arith::ShRSIOp>(op)) {
    if (operand(1) <= maxSigned)
      if (uint64_t lhs = operand(0); lhs <= maxSigned)
        bound = lhs;
  } else if (isa<arith::ExtSIOp, arith::IndexCastOp>(op)) {
    unsigned sourceBits = getTrackedBitWidth(op->getOperand(0).getType());
    if (uint64_t source = operand(0);
        sourceBits && source <= lowLanes(sourceBits - 1))
      bound = source;
  }
  return std::min(bound, unknown);
}
