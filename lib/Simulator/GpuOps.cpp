//===- GpuOps.cpp - Ids, barriers and shuffles of the gpu dialect ---------===//

#include "Translator.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace mlir::warp;
using namespace mlir::warp::sim;

static uint64_t getThreadId(const Warp &warp, unsigned lane, unsigned axis) {
  const Dim3 &sizes = warp.block.launch.block;
  unsigned id = warp.index * warp.width + lane;
  for (unsigned inner = 0; inner < axis; ++inner)
    id /= sizes[inner];
  return id % sizes[axis];
}

using IdFn = uint64_t (*)(const Warp &, unsigned lane, unsigned axis);

/// A rule for an op that tells a lane where it is.
static OpTable::Rule id(IdFn get) {
  return [=](Translator &t, Operation *op) {
    auto dimension = op->getAttrOfType<gpu::DimensionAttr>("dimension");
    unsigned axis = dimension ? llvm::to_underlying(dimension.getValue()) : 0;
    t.emit([=, result = t.defineScalar(op->getResult(0))](Warp &warp) {
      for (unsigned lane : LanesOf(warp.active))
        warp.words(result.slot)[lane] = get(warp, lane, axis);
      warp.undefined(result) = 0;
    });
  };
}

static int64_t findSource(gpu::ShuffleMode mode, int64_t lane, int64_t offset) {
  switch (mode) {
  case gpu::ShuffleMode::XOR:
    return lane ^ offset;
  case gpu::ShuffleMode::UP:
    return lane - offset;
  case gpu::ShuffleMode::DOWN:
    return lane + offset;
  default:
    return offset;
  }
}

/// As the op's documentation defines it: the first `width` lanes take part, and
/// a source outside them gives an undefined value and `false`.
static void translateShuffle(Translator &t, gpu::ShuffleOp op) {
  t.emit([mode = op.getMode(), value = t.get(op.getValue()),
          offset = t.getScalar(op.getOffset()),
          width = t.getScalar(op.getWidth()),
          result = t.define(op.getShuffleResult()),
          valid = t.defineScalar(op.getValid())](Warp &warp) -> LogicalResult {
    ++warp.block.statistics.collectives;
    if (failed(warp.requireDefined(width, warp.active, "takes its width from")))
      return failure();
    uint64_t count = warp.word(width, firstLane(warp.active));
    if (LaneMask others = filterLanes(warp.active, [&](unsigned lane) {
          return warp.word(width, lane) != count;
        }))
      return warp.report(others, "has a width that differs between lanes");
    if (count > warp.width)
      return warp.report(warp.active, "has a width of " + Twine(count) +
                                          " in a warp of " + Twine(warp.width));
    if (LaneMask absent = lowLanes(count) & ~warp.active)
      return warp.report(warp.active,
                         "waits for absent " + describeLanes(absent));

    for (unsigned lane : LanesOf(warp.active)) {
      auto source = static_cast<uint64_t>(findSource(
          mode, lane, static_cast<int64_t>(warp.word(offset, lane))));
      bool isValid = lane < count && source < count;
      warp.write(valid, lane, isValid);
      if (isValid)
        warp.copyLane(result, lane, warp, value, source);
      else
        warp.makeUndefined(result, laneBit(lane));
    }
    warp.makeUndefined(result, warp.undefined(offset));
    warp.makeUndefined(valid, warp.undefined(offset));
    return success();
  });
}

void sim::addGpuOps(OpTable &table) {
  table.add<gpu::ThreadIdOp>(id(getThreadId));
  table.add<gpu::BlockIdOp>(
      id([](const Warp &warp, unsigned, unsigned axis) -> uint64_t {
        return warp.block.id[axis];
      }));
  table.add<gpu::BlockDimOp>(
      id([](const Warp &warp, unsigned, unsigned axis) -> uint64_t {
        return warp.block.launch.block[axis];
      }));
  table.add<gpu::GridDimOp>(
      id([](const Warp &warp, unsigned, unsigned axis) -> uint64_t {
        return warp.block.launch.grid[axis];
      }));
  table.add<gpu::GlobalIdOp>(
      id([](const Warp &warp, unsigned lane, unsigned axis) {
        return uint64_t(warp.block.id[axis]) * warp.block.launch.block[axis] +
               getThreadId(warp, lane, axis);
      }));
  table.add<gpu::LaneIdOp>(id(
      [](const Warp &, unsigned lane, unsigned) -> uint64_t { return lane; }));
  table.add<gpu::SubgroupIdOp>(
      id([](const Warp &warp, unsigned, unsigned) -> uint64_t {
        return warp.index;
      }));
  table.add<gpu::SubgroupSizeOp>(
      id([](const Warp &warp, unsigned, unsigned) -> uint64_t {
        return warp.width;
      }));
  table.add<gpu::NumSubgroupsOp>(
      id([](const Warp &warp, unsigned, unsigned) -> uint64_t {
        return warp.block.countWarps();
      }));

  table.add<gpu::BarrierOp>(
      [](Translator &t, Operation *) { t.emitBarrier(); });
  table.add<gpu::ShuffleOp>(translateShuffle);
  // Every access is visible at once, so a fence has nothing to order.
  table.add<LLVM::FenceOp>([](Translator &, Operation *) {});
}
