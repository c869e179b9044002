//===- ThreadValues.cpp - Integers that follow from thread ids ------------===//

#include "warp/Analysis/ThreadValues.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/IR/Matchers.h"
#include "warp/Dialect/WarpOps.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::warp;

/// Past this many stored entries (256 MiB), values count as unknown.
static constexpr size_t maxStoredEntries = size_t(1) << 25;
/// Reasoning about low bits looks up other values, which may do so in turn.
static constexpr unsigned maxLookupDepth = 8;

unsigned warp::getTrackedBitWidth(Type type) {
  if (type.isIndex())
    return 64;
  auto integer = dyn_cast<IntegerType>(type);
  return integer && integer.getWidth() <= 64 ? integer.getWidth() : 0;
}

unsigned ThreadTable::countLowZeros() const {
  uint64_t anyBit = 0;
  for (uint64_t entry : entries)
    anyBit |= entry;
  return llvm::countr_zero(anyBit);
}

static ThreadTable tabulate(unsigned size,
                            function_ref<uint64_t(unsigned)> entry) {
  ThreadTable table;
  table.entries.reserve(size);
  for (unsigned thread = 0; thread < size; ++thread)
    table.entries.push_back(entry(thread));
  return table;
}

static std::optional<BlockShape> getShape(const DeviceCode &code,
                                          Block *block) {
  const Routine *routine = code.getRoutineOf(block);
  return routine ? routine->block : std::nullopt;
}

/// Stores `table`, a value of the code in `block`, in its shortest form.
const ThreadTable *ThreadValues::intern(ThreadTable table, Block *block) {
  std::vector<uint64_t> &entries = table.entries;
  // In a block smaller than a warp, the lanes past it do not exist.
  if (table.size() > 1)
    if (std::optional<BlockShape> shape = getShape(code, block))
      entries.resize(std::min(table.size(), countThreads(*shape)));
  for (unsigned period : {1U, width})
    if (period < table.size() &&
        std::equal(entries.begin() + period, entries.end(), entries.begin()))
      entries.resize(period);

  // The shift keeps clear of the keys that a `DenseMap` reserves.
  uint64_t key =
      llvm::xxh3_64bits(ArrayRef(reinterpret_cast<uint8_t *>(entries.data()),
                                 entries.size() * sizeof(uint64_t))) >>
      1;
  for (; const ThreadTable *known = interned.lookup(key); ++key)
    if (known->entries == entries)
      return known;
  if (table.size() > 1 && storedEntries > maxStoredEntries)
    return nullptr;
  storedEntries += table.size();
  entries.shrink_to_fit();
  return interned[key] = &storage.emplace_back(std::move(table));
}

const ThreadTable *ThreadValues::getThreadIds(Block *block,
                                              unsigned dimension) {
  std::optional<BlockShape> shape = getShape(code, block);
  if (!shape)
    return nullptr;
  unsigned stride = 1;
  for (unsigned inner = 0; inner < dimension; ++inner)
    stride *= (*shape)[inner];
  unsigned size = (*shape)[dimension];
  const ThreadTable *&ids = threadIds[{countThreads(*shape), stride, size}];
  if (!ids)
    ids = intern(
        tabulate(countThreads(*shape),
                 [&](unsigned thread) { return thread / stride % size; }),
        block);
  return ids;
}

ThreadTable ThreadValues::evaluateHandleQuery(Operation *op) const {
  Type type = op->getOperand(0).getType();
  std::optional<LaneSet> set = getStaticSet(type);
  uint64_t mask = set ? set->getMask(width) : lowLanes(width);
  unsigned tileSize = getPositionCount(type, width);
  return tabulate(width, [&](unsigned lane) -> uint64_t {
    uint64_t group = mask & tileLanes(lane, tileSize);
    if (isa<SizeOp>(op))
      return llvm::popcount(group);
    unsigned rank = llvm::popcount(group & lowLanes(lane));
    return isa<ElectOp>(op) ? rank == 0 : rank;
  });
}

const ThreadTable *ThreadValues::evaluateSource(Value value) {
  Block *block = value.getParentBlock();
  auto splat = [&](uint64_t number) { return intern({{number}}, block); };
  Operation *op = value.getDefiningOp();
  APInt constant;
  if (op && !op->getNumOperands() &&
      matchPattern(value, m_ConstantInt(&constant)))
    return splat(constant.getZExtValue());
  const Routine *routine = code.getRoutineOf(block);
  if (!routine || !routine->isDevice)
    return nullptr;
  std::optional<BlockShape> shape = routine->block;

  if (auto launch = dyn_cast<gpu::LaunchOp>(routine->op);
      launch && shape && !op) {
    gpu::KernelDim3 ids = launch.getThreadIds();
    gpu::KernelDim3 sizes = launch.getBlockSize();
    for (auto [dimension, id, size] :
         llvm::enumerate(std::array{ids.x, ids.y, ids.z},
                         std::array{sizes.x, sizes.y, sizes.z})) {
      if (value == id)
        return getThreadIds(block, dimension);
      if (value == size)
        return splat((*shape)[dimension]);
    }
  }
  if (!op)
    return nullptr;
  if (isa<RankOp, SizeOp, ElectOp>(op) &&
      !isDynamicHandle(op->getOperand(0).getType()))
    return intern(evaluateHandleQuery(op), block);
  if (isa<gpu::LaneIdOp>(op))
    return intern(tabulate(width, [](unsigned lane) { return lane; }), block);
  if (isa<gpu::SubgroupSizeOp>(op))
    return splat(width);
  if (!shape)
    return nullptr;

  unsigned threads = countThreads(*shape);
  if (auto id = dyn_cast<gpu::ThreadIdOp>(op))
    return getThreadIds(block, static_cast<unsigned>(id.getDimension()));
  if (auto size = dyn_cast<gpu::BlockDimOp>(op))
    return splat((*shape)[static_cast<unsigned>(size.getDimension())]);
  if (isa<gpu::SubgroupIdOp>(op))
    return intern(tabulate(threads, [&](unsigned id) { return id / width; }),
                  block);
  if (isa<gpu::NumSubgroupsOp>(op))
    return splat(llvm::divideCeil(threads, width));
  return nullptr;
}

const ThreadTable *ThreadValues::evaluateArithmetic(Operation *op) {
  SmallVector<const ThreadTable *, 3> operands;
  for (Value operand : op->getOperands())
    operands.push_back(tables.lookup(operand));
  std::optional<ThreadTable> table;
  if (!llvm::is_contained(operands, nullptr))
    table = evaluateInEachThread(op, operands);
  else if (lookupDepth < maxLookupDepth)
    table = evaluateLowBits(op);
  return table ? intern(std::move(*table), op->getBlock()) : nullptr;
}

const ThreadTable *ThreadValues::lookup(Value value) {
  if (!getTrackedBitWidth(value.getType()))
    return nullptr;
  if (const ThreadTable *const *known = tables.find(value))
    return *known;
  llvm::SaveAndRestore nest(lookupDepth, lookupDepth + 1);

  // Chains of arithmetic are too long to recurse over.
  SmallVector<std::pair<Value, /*operandsDone=*/bool>> stack{{value, false}};
  while (!stack.empty()) {
    auto [current, operandsDone] = stack.pop_back_val();
    if (!getTrackedBitWidth(current.getType()) ||
        (!operandsDone && !tables.insert(current).second))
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
    } else if (const ThreadTable *table = isArithmetic
                                              ? evaluateArithmetic(op)
                                              : evaluateSource(current)) {
      tables[current] = table;
    }
  }
  return tables.lookup(value);
}

std::optional<uint64_t> ThreadValues::getConstant(Value value) {
  const ThreadTable *table = lookup(value);
  if (!table || table->size() != 1)
    return std::nullopt;
  return (*table)[0];
}
