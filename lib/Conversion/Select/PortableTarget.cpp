//===- PortableTarget.cpp - Collectives made of gpu.shuffle ---------------===//

#include "Collectives.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::warp;

/// Marks a shuffle that some lanes may skip. It is an error only if it is still
/// there once unused masks have been erased.
static constexpr StringLiteral partialMark = "in_partial_warp";

namespace {
class PortableTarget : public LaneTarget {
public:
  /// Masks have one type at all widths, so that code for several can meet.
  explicit PortableTarget(unsigned width)
      : LaneTarget(width, maxWarpWidth, /*optimizes=*/false) {}

  Values read(Emitter &emit, const Group &group, ValueRange words,
              const Source &source) const override {
    // Back ends disagree on a `width` below the subgroup's, and on its edges.
    bool isXor = source.mode == ShuffleMode::Xor;
    Value operand = isXor ? source.offset : emit.bitAnd(source.lane, width - 1);
    Value size = emit.i32(width);
    return llvm::map_to_vector<4>(words, [&](Value word) -> Value {
      auto shuffle = gpu::ShuffleOp::create(emit, word, operand, size,
                                            isXor ? gpu::ShuffleMode::XOR
                                                  : gpu::ShuffleMode::IDX);
      if (!group.wholeWarpRuns)
        shuffle->setAttr(partialMark, emit.getUnitAttr());
      return shuffle.getShuffleResult();
    });
  }

  Value ballot(Emitter &emit, const Group &group,
               Value predicate) const override {
    Value bit =
        emit.resize(predicate, emit.getIntegerType(std::max(width, 32U)));
    Value bits =
        emitReduceTree(emit, getRuns(group), Combiner(CombiningKind::Or),
                       emit.shl(bit, emit.lane()), group.span)[0];
    return emit.bitAnd(group.lanes, bits);
  }

  Value match(Emitter &emit, const Group &group,
              ValueRange words) const override {
    Value first = emit.i32(0);
    Value end = emit.i32(group.span);
    Value step = emit.i32(1);
    auto loop = scf::ForOp::create(emit, first, end, step, emit.mask(0));
    {
      OpBuilder::InsertionGuard restore(emit);
      emit.setInsertionPointToStart(loop.getBody());
      Source source = Source::ofPattern(emit, ShuffleMode::Index,
                                        loop.getInductionVar(), group.span);
      Value isEqual = areEqual(emit, words, read(emit, group, words, source));
      Value bit =
          emit.shl(emit.resize(isEqual, group.lanes.getType()), source.lane);
      scf::YieldOp::create(emit, emit.bitOr(loop.getRegionIterArg(0), bit));
    }
    return emit.bitAnd(loop.getResult(0), group.lanes);
  }

  LogicalResult sync(Emitter &emit, const Group &) const override {
    InFlightDiagnostic diag =
        emit.emitError("the 'gpu' dialect has no op that orders memory within "
                       "a warp");
    diag.attachNote() << "use 'gpu.barrier', or lower with '--warp-select'";
    return diag;
  }

  void require(Emitter &emit, Value condition) const override {
    cf::AssertOp::create(emit, condition, "the group is not the ascribed one");
  }

  Value freeze(Emitter &, Value bits) const override { return bits; }

  LogicalResult verify(Operation *root) const override {
    DenseSet<Location> reported;
    root->walk([&](gpu::ShuffleOp shuffle) {
      if (!shuffle->hasAttr(partialMark) ||
          !reported.insert(shuffle.getLoc()).second)
        return;
      InFlightDiagnostic diag =
          emitError(shuffle.getLoc(),
                    "the 'gpu' dialect cannot express this op: 'gpu.shuffle' "
                    "needs the whole warp, and only part of it may run here");
      diag.attachNote() << "run it on all lanes, or lower with '--warp-select'";
    });
    return success(reported.empty());
  }

private:
  /// The whole runs around the groups.
  Group getRuns(Group group) const {
    group.bound = lowLanes(width);
    group.isExact = true;
    return group;
  }
};
} // namespace

std::unique_ptr<LaneTarget> warp::createPortableTarget(unsigned width) {
  return std::make_unique<PortableTarget>(width);
}
