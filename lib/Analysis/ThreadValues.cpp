//===- ThreadValues.cpp - Integers that follow from thread ids ------------===//

#include "warp/Analysis/ThreadValues.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "warp/Dialect/WarpOps.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::warp;

/// Past this many stored entries (256 MiB), values count as unknown.
static constexpr size_t maxStoredEntries = size_t(1) << 25;
/// How many definitions one question about bits may look at.
static constexpr unsigned searchFuel = 64;

unsigned warp::getTrackedBitWidth(Type type) {
  if (type.isIndex())
    return 64;
  auto integer = dyn_cast<IntegerType>(type);
  return integer && integer.getWidth() <= 64 ? integer.getWidth() : 0;
}

static ThreadTable tabulate(unsigned size,
                            function_ref<uint64_t(unsigned)> entry) {
  ThreadTable table;
  table.entries.reserve(size);
  for (unsigned thread = 0; thread < size; ++thread)
    table.entries.push_back(entry(thread));
  return table;
}

static ThreadTable splat(uint64_t value) { return {{value}}; }

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

/// Gives nothing where the op's result is undefined.
using Evaluator = std::function<std::optional<APInt>(ArrayRef<APInt>)>;

template <typename Divide>
static Evaluator division(bool isSigned, Divide divide) {
  return [=](ArrayRef<APInt> x) -> std::optional<APInt> {
    if (x[1].isZero() ||
        (isSigned && x[0].isMinSignedValue() && x[1].isAllOnes()))
      return std::nullopt;
    return divide(x[0], x[1]);
  };
}

static Evaluator signedDivision(APInt::Rounding rounding) {
  return division(true, [=](const APInt &a, const APInt &b) {
    return llvm::APIntOps::RoundingSDiv(a, b, rounding);
  });
}

static Evaluator unsignedDivision(APInt::Rounding rounding) {
  return division(false, [=](const APInt &a, const APInt &b) {
    return llvm::APIntOps::RoundingUDiv(a, b, rounding);
  });
}

static Evaluator shift(APInt (APInt::*apply)(const APInt &) const) {
  return [=](ArrayRef<APInt> x) -> std::optional<APInt> {
    if (x[1].uge(x[0].getBitWidth()))
      return std::nullopt;
    return (x[0].*apply)(x[1]);
  };
}

static Evaluator comparison(arith::CmpIPredicate predicate) {
  return [=](ArrayRef<APInt> x) {
    return APInt(1, arith::applyCmpPredicate(predicate, x[0], x[1]));
  };
}

/// The meaning of an `arith` or `index` op on one thread; empty if unknown.
static Evaluator getEvaluator(Operation *op) {
  if (!op || !isa_and_present<arith::ArithDialect, index::IndexDialect>(
                 op->getDialect()))
    return {};
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    return comparison(compare.getPredicate());
  if (auto compare = dyn_cast<index::CmpOp>(op))
    return comparison(
        *arith::symbolizeCmpIPredicate(stringifyEnum(compare.getPred())));

  using namespace llvm::APIntOps;
  using Operands = ArrayRef<APInt>;
  using Rounding = APInt::Rounding;
  unsigned bits = getTrackedBitWidth(op->getResult(0).getType());
  // Both dialects have the same ops; `arith` ends some names with an "i".
  return llvm::StringSwitch<Evaluator>(op->getName().stripDialect())
      .Cases({"addi", "add"}, [](Operands x) { return x[0] + x[1]; })
      .Cases({"subi", "sub"}, [](Operands x) { return x[0] - x[1]; })
      .Cases({"muli", "mul"}, [](Operands x) { return x[0] * x[1]; })
      .Cases({"andi", "and"}, [](Operands x) { return x[0] & x[1]; })
      .Cases({"ori", "or"}, [](Operands x) { return x[0] | x[1]; })
      .Cases({"xori", "xor"}, [](Operands x) { return x[0] ^ x[1]; })
      .Cases({"minui", "minu"}, [](Operands x) { return umin(x[0], x[1]); })
      .Cases({"maxui", "maxu"}, [](Operands x) { return umax(x[0], x[1]); })
      .Cases({"minsi", "mins"}, [](Operands x) { return smin(x[0], x[1]); })
      .Cases({"maxsi", "maxs"}, [](Operands x) { return smax(x[0], x[1]); })
      .Cases({"shli", "shl"}, shift(&APInt::shl))
      .Cases({"shrui", "shru"}, shift(&APInt::lshr))
      .Cases({"shrsi", "shrs"}, shift(&APInt::ashr))
      .Cases({"divui", "divu"}, unsignedDivision(Rounding::DOWN))
      .Cases({"ceildivui", "ceildivu"}, unsignedDivision(Rounding::UP))
      .Cases({"divsi", "divs"}, signedDivision(Rounding::TOWARD_ZERO))
      .Cases({"floordivsi", "floordivs"}, signedDivision(Rounding::DOWN))
      .Cases({"ceildivsi", "ceildivs"}, signedDivision(Rounding::UP))
      .Cases({"remui", "remu"},
             division(false, [](auto &a, auto &b) { return a.urem(b); }))
      .Cases({"remsi", "rems"},
             division(true, [](auto &a, auto &b) { return a.srem(b); }))
      .Cases({"extui", "trunci", "index_castui", "castu"},
             [=](Operands x) { return x[0].zextOrTrunc(bits); })
      .Cases({"extsi", "index_cast", "casts"},
             [=](Operands x) { return x[0].sextOrTrunc(bits); })
      .Case("select", [](Operands x) { return x[0].isOne() ? x[1] : x[2]; })
      .Default({});
}

std::optional<ThreadTable> ThreadValues::evaluateArithmetic(Operation *op) {
  SmallVector<const ThreadTable *, 3> inputs;
  unsigned size = 1;
  for (Value operand : op->getOperands()) {
    inputs.push_back(tables.lookup(operand));
    if (!inputs.back())
      return std::nullopt;
    size = std::max(size, inputs.back()->size());
  }
  Evaluator evaluate = getEvaluator(op);
  if (!evaluate)
    return std::nullopt;

  ThreadTable table;
  SmallVector<APInt, 3> operands;
  for (Type type : op->getOperandTypes())
    operands.emplace_back(getTrackedBitWidth(type), 0);
  for (unsigned thread = 0; thread < size; ++thread) {
    for (auto [operand, input] : llvm::zip_equal(operands, inputs))
      operand = (*input)[thread];
    std::optional<APInt> result = evaluate(operands);
    if (!result)
      return std::nullopt;
    table.entries.push_back(result->getZExtValue());
  }
  return table;
}

//===----------------------------------------------------------------------===//
// Ids and sizes
//===----------------------------------------------------------------------===//

std::optional<BlockShape> ThreadValues::getBlock(Block *block) const {
  const Routine *routine = code.getRoutineOf(block);
  return routine ? routine->block : std::nullopt;
}

std::optional<ThreadTable> ThreadValues::getThreadIds(Block *block,
                                                      unsigned dimension) {
  std::optional<BlockShape> shape = getBlock(block);
  if (!shape)
    return std::nullopt;
  unsigned stride = 1;
  for (unsigned inner = 0; inner < dimension; ++inner)
    stride *= (*shape)[inner];
  return tabulate(countThreads(*shape), [&](unsigned thread) {
    return thread / stride % (*shape)[dimension];
  });
}

std::optional<ThreadTable>
ThreadValues::evaluateHandleQuery(Operation *op) const {
  Type type = op->getOperand(0).getType();
  if (isDynamicHandle(type))
    return std::nullopt;
  std::optional<LaneSet> set = getStaticSet(type);
  uint64_t mask = set ? set->getMask(width) : lowLanes(width);
  return tabulate(width, [&](unsigned lane) -> uint64_t {
    uint64_t group = mask & tileLanes(lane, getPositionCount(type, width));
    if (isa<SizeOp>(op))
      return llvm::popcount(group);
    unsigned rank = llvm::popcount(group & lowLanes(lane));
    return isa<ElectOp>(op) ? rank == 0 : rank;
  });
}

std::optional<ThreadTable> ThreadValues::evaluateSource(Value value) {
  APInt constant;
  if (matchPattern(value, m_ConstantInt(&constant)))
    return splat(constant.getZExtValue());
  Block *block = value.getParentBlock();
  const Routine *routine = code.getRoutineOf(block);
  if (!routine || !routine->isDevice)
    return std::nullopt;
  std::optional<BlockShape> shape = routine->block;

  if (auto launch = dyn_cast<gpu::LaunchOp>(routine->op);
      launch && shape && isa<BlockArgument>(value)) {
    gpu::KernelDim3 ids = launch.getThreadIds();
    gpu::KernelDim3 sizes = launch.getBlockSize();
    for (auto [dimension, id, size] :
         llvm::enumerate(ArrayRef({ids.x, ids.y, ids.z}),
                         ArrayRef({sizes.x, sizes.y, sizes.z}))) {
      if (value == id)
        return getThreadIds(block, dimension);
      if (value == size)
        return splat((*shape)[dimension]);
    }
  }

  Operation *op = value.getDefiningOp();
  if (isa_and_present<RankOp, SizeOp, ElectOp>(op))
    return evaluateHandleQuery(op);
  if (isa_and_present<gpu::LaneIdOp>(op))
    return tabulate(width, [](unsigned lane) { return lane; });
  if (isa_and_present<gpu::SubgroupSizeOp>(op))
    return splat(width);
  if (!op || !shape)
    return std::nullopt;
  unsigned threads = countThreads(*shape);
  return TypeSwitch<Operation *, std::optional<ThreadTable>>(op)
      .Case([&](gpu::ThreadIdOp id) {
        return getThreadIds(block, static_cast<unsigned>(id.getDimension()));
      })
      .Case([&](gpu::BlockDimOp size) {
        return splat((*shape)[static_cast<unsigned>(size.getDimension())]);
      })
      .Case([&](gpu::SubgroupIdOp) {
        return tabulate(threads, [&](unsigned id) { return id / width; });
      })
      .Case([&](gpu::NumSubgroupsOp) {
        return splat(llvm::divideCeil(threads, width));
      })
      .Default(std::nullopt);
}

//===----------------------------------------------------------------------===//
// Queries
//===----------------------------------------------------------------------===//

const ThreadTable *ThreadValues::lookup(Value value) {
  // Chains of arithmetic are too long to recurse over.
  SmallVector<std::pair<Value, /*operandsDone=*/bool>> stack{{value, false}};
  while (!stack.empty()) {
    auto [current, operandsDone] = stack.pop_back_val();
    if (!operandsDone && !tables.try_emplace(current).second)
      continue;
    if (!getTrackedBitWidth(current.getType()))
      continue;
    Operation *op = current.getDefiningOp();
    bool isArithmetic =
        op && op->getNumOperands() && op->getNumResults() == 1 &&
        isa_and_present<arith::ArithDialect, index::IndexDialect>(
            op->getDialect());
    if (isArithmetic && !operandsDone) {
      stack.emplace_back(current, true);
      for (Value operand : op->getOperands())
        stack.emplace_back(operand, false);
      continue;
    }

    std::optional<ThreadTable> table =
        isArithmetic ? evaluateArithmetic(op) : evaluateSource(current);
    if (!table)
      continue;
    // In a block smaller than a warp, the lanes past it do not exist.
    if (std::optional<BlockShape> shape = getBlock(current.getParentBlock());
        shape && table->size() > countThreads(*shape))
      table->entries.resize(countThreads(*shape));
    if (llvm::all_equal(table->entries))
      table = splat(table->entries.front());
    if (table->size() > 1 && storedEntries > maxStoredEntries)
      continue;
    storedEntries += table->size();
    tables[current] = &storage.emplace_back(std::move(*table));
  }
  return tables.lookup(value);
}

std::optional<uint64_t> ThreadValues::getConstant(Value value) {
  const ThreadTable *table = lookup(value);
  if (!table || table->size() != 1)
    return std::nullopt;
  return (*table)[0];
}

unsigned ThreadValues::countLowZeros(Value value) {
  unsigned fuel = searchFuel;
  return countLowZeros(value, fuel);
}

unsigned ThreadValues::countLowZeros(Value value, unsigned &fuel) {
  unsigned bits = getTrackedBitWidth(value.getType());
  if (!bits || !fuel)
    return 0;
  --fuel;
  if (const ThreadTable *table = lookup(value)) {
    uint64_t anyBit = 0;
    for (uint64_t entry : table->entries)
      anyBit |= entry;
    return std::min<unsigned>(bits, llvm::countr_zero(anyBit));
  }
  auto zeros = [&](Value operand) { return countLowZeros(operand, fuel); };
  if (scf::ForOp loop = scf::getForInductionVarOwner(value))
    return std::min(zeros(loop.getLowerBound()), zeros(loop.getStep()));
  Operation *op = value.getDefiningOp();
  if (!op)
    return 0;

  auto operand = [&](unsigned index) { return zeros(op->getOperand(index)); };
  unsigned count = 0;
  if (isa<arith::AddIOp, arith::SubIOp, arith::OrIOp, arith::XOrIOp,
          arith::MinUIOp, arith::MinSIOp, arith::MaxUIOp, arith::MaxSIOp>(op))
    count = std::min(operand(0), operand(1));
  else if (isa<arith::SelectOp>(op))
    count = std::min(operand(1), operand(2));
  else if (isa<arith::AndIOp>(op))
    count = std::max(operand(0), operand(1));
  else if (isa<arith::MulIOp>(op))
    count = operand(0) + operand(1);
  else if (isa<arith::ShLIOp>(op))
    count = operand(0) + getConstant(op->getOperand(1)).value_or(0) % bits;
  else if (isa<arith::ExtUIOp, arith::ExtSIOp, arith::TruncIOp,
               arith::IndexCastOp, arith::IndexCastUIOp>(op))
    count = operand(0);
  return std::min(count, bits);
}

bool ThreadValues::isNonNegative(Value value) {
  unsigned bits = getTrackedBitWidth(value.getType());
  unsigned fuel = searchFuel;
  return bits && getUpperBound(value, fuel) <= lowLanes(bits - 1);
}

/// An upper bound of `value` as an unsigned number.
uint64_t ThreadValues::getUpperBound(Value value, unsigned &fuel) {
  unsigned bits = getTrackedBitWidth(value.getType());
  uint64_t unknown = bits ? lowLanes(bits) : UINT64_MAX;
  if (!bits || !fuel)
    return unknown;
  --fuel;
  if (const ThreadTable *table = lookup(value))
    return *llvm::max_element(table->entries);
  Operation *op = value.getDefiningOp();
  if (isa_and_present<gpu::ThreadIdOp, gpu::BlockDimOp>(op))
    return maxBlockThreads;
  if (isa_and_present<gpu::BlockIdOp, gpu::GridDimOp>(op))
    return UINT32_MAX;
  if (isa_and_present<gpu::GlobalIdOp>(op))
    return uint64_t(UINT32_MAX) * maxBlockThreads;
  if (!op)
    return unknown;

  auto operand = [&](unsigned index) {
    return getUpperBound(op->getOperand(index), fuel);
  };
  uint64_t bound = unknown;
  if (isa<arith::AddIOp, arith::MulIOp>(op)) {
    uint64_t lhs = operand(0);
    uint64_t rhs = operand(1);
    bound = isa<arith::AddIOp>(op) ? llvm::SaturatingAdd(lhs, rhs)
                                   : llvm::SaturatingMultiply(lhs, rhs);
    if (cast<arith::ArithIntegerOverflowFlagsInterface>(op).hasNoSignedWrap() &&
        std::max(lhs, rhs) <= unknown / 2)
      bound = std::min(bound, unknown / 2);
  } else if (isa<arith::AndIOp, arith::MinUIOp, arith::RemUIOp>(op)) {
    bound = std::min(operand(0), operand(1));
  } else if (isa<arith::DivUIOp, arith::ShRUIOp, arith::ExtUIOp,
                 arith::TruncIOp, arith::IndexCastUIOp>(op)) {
    bound = operand(0);
  } else if (isa<arith::ExtSIOp, arith::IndexCastOp>(op)) {
    unsigned sourceBits = getTrackedBitWidth(op->getOperand(0).getType());
    if (uint64_t source = operand(0);
        sourceBits && source <= lowLanes(sourceBits - 1))
      bound = source;
  }
  return std::min(bound, unknown);
}
