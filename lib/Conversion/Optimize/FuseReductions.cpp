//===- FuseReductions.cpp - Independent reductions as one -----------------===//
//
// A reduction orders no memory, so it may happen anywhere in its block between
// its operand and its first use. Those whose spans overlap become one.
//
//===----------------------------------------------------------------------===//

#include "Optimize.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "warp/Dialect/WarpOps.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::warp;

static constexpr unsigned maxFused = 16;

namespace {
struct Batch {
  SmallVector<ReduceOp> ops;
  /// All operands exist before `place`, and no result is used before it.
  Operation *place;
  /// The first op that needs a result.
  Operation *deadline;
};
} // namespace

static bool canFuse(ReduceOp op) {
  Type type = op.getValues()[0].getType();
  return op.getKind() && !op.getHeads() &&
         hasEveryPosition(op.getHandle().getType()) && type.isIntOrFloat() &&
         llvm::is_contained({16U, 32U, 64U}, type.getIntOrFloatBitWidth());
}

static Operation *findFirstUser(Operation *op) {
  Block *block = op->getBlock();
  Operation *first = &block->back();
  for (Operation *user : op->getUsers())
    if (user = block->findAncestorOpInBlock(*user);
        user && user->isBeforeInBlock(first))
      first = user;
  return first;
}

/// Adds `op`, which comes after the ops of `batch`, if there is a place for
/// all.
static bool tryJoin(Batch &batch, ReduceOp op) {
  Operation *source = op.getValues()[0].getDefiningOp();
  if (batch.ops.size() == maxFused || llvm::is_contained(batch.ops, source))
    return false;
  if (source && source->getBlock() == op->getBlock() &&
      !source->isBeforeInBlock(batch.place)) {
    // The handle is known to be usable only where one of the ops stands.
    if (batch.deadline->isBeforeInBlock(op) || batch.deadline == op)
      return false;
    batch.place = op;
  }
  batch.ops.push_back(op);
  if (Operation *user = findFirstUser(op);
      user->isBeforeInBlock(batch.deadline))
    batch.deadline = user;
  return true;
}

static void fuse(const Batch &batch) {
  ReduceOp model = batch.ops.front();
  auto values = llvm::map_to_vector(
      batch.ops, [](ReduceOp op) -> Value { return op.getValues()[0]; });
  ImplicitLocOpBuilder builder(model.getLoc(), batch.place);
  Value vector = vector::FromElementsOp::create(
      builder, VectorType::get(values.size(), values[0].getType()), values);
  auto fused =
      ReduceOp::create(builder, model.getKindAttr(), model.getHandle(), vector,
                       /*heads=*/nullptr, model.getFastmath());
  for (auto [index, op] : llvm::enumerate(batch.ops))
    op->replaceAllUsesWith(vector::ExtractOp::create(
        builder, fused.getResult(0), static_cast<int64_t>(index)));
  for (Operation *op : batch.ops)
    op->erase();
}

/// Batches of one sort do not interleave, so all can be found before any moves.
static void fuseBlock(Block &block, SelectionRules &used) {
  llvm::MapVector<std::tuple<Value, Attribute, Attribute, Type>,
                  SmallVector<ReduceOp>>
      alike;
  for (ReduceOp op : block.getOps<ReduceOp>())
    if (canFuse(op))
      alike[{op.getHandle(), op.getKindAttr(), op.getFastmathAttr(),
             op.getValues()[0].getType()}]
          .push_back(op);
  for (ArrayRef<ReduceOp> rest : llvm::make_second_range(alike)) {
    SmallVector<Batch> batches;
    for (ReduceOp op : rest)
      if (batches.empty() || !tryJoin(batches.back(), op))
        batches.push_back({{op}, op, findFirstUser(op)});
    for (const Batch &batch : batches) {
      if (batch.ops.size() == 1)
        continue;
      used.insert(SelectionRule::FuseReductions);
      fuse(batch);
    }
  }
}

void warp::fuseReductions(Operation *root, SelectionRules &used) {
  root->walk([&](Block *block) { fuseBlock(*block, used); });
}
