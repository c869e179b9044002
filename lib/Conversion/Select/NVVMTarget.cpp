//===- NVVMTarget.cpp - Cross-lane instructions of NVIDIA chips -----------===//

#include "LaneTarget.h"
#include "Payload.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::warp;

static constexpr unsigned warpSize = 32;

/// The member mask of a shuffle. One that varies by lane makes `ptxas` add a
/// run-time check, so the full mask is used wherever it is true.
static Value getShuffleMask(Emitter &emit, const Group &group) {
  emit.use(group.wholeWarpRuns ? SelectionRule::NvShuffle
                               : SelectionRule::NvShuffleTileMask);
  return group.wholeWarpRuns ? emit.mask(lowLanes(warpSize)) : group.party;
}

/// The last operand of `shfl.sync`: the lane bits that name a segment in bits
/// 8-12, and in bits 0-4 the edge of the segment toward which it reads.
static Value getSegments(Emitter &emit, NVVM::ShflKind kind, unsigned size) {
  return emit.i32((warpSize - size) << 8 |
                  (kind == NVVM::ShflKind::up ? 0 : warpSize - 1));
}

/// A select that LLVM cannot see through. It would turn `p ? a + b : b` into
/// `(p ? a : 0) + b`, which is two instructions, while `ptxas` makes the first
/// form one predicated add.
static Value selectOpaquely(Emitter &emit, Value condition, Value chosen,
                            Value otherwise) {
  return LLVM::InlineAsmOp::create(
             emit, emit.getI32Type(), ValueRange{chosen, otherwise, condition},
             "selp.b32 $0, $1, $2, $3;", "=r,r,r,b", /*has_side_effects=*/false,
             /*is_align_stack=*/false, LLVM::TailCallKind::None,
             /*asm_dialect=*/nullptr, /*operand_attrs=*/nullptr)
      .getRes();
}

static std::optional<NVVM::ReduxKind> getReduxKind(CombiningKind kind) {
  switch (kind) {
  case CombiningKind::Add:
    return NVVM::ReduxKind::ADD;
  case CombiningKind::MinUI:
    return NVVM::ReduxKind::UMIN;
  case CombiningKind::MinSI:
    return NVVM::ReduxKind::MIN;
  case CombiningKind::MaxUI:
    return NVVM::ReduxKind::UMAX;
  case CombiningKind::MaxSI:
    return NVVM::ReduxKind::MAX;
  case CombiningKind::And:
    return NVVM::ReduxKind::AND;
  case CombiningKind::Or:
    return NVVM::ReduxKind::OR;
  case CombiningKind::Xor:
    return NVVM::ReduxKind::XOR;
  default:
    return std::nullopt;
  }
}

namespace {
class NVVMTarget : public LaneTarget {
public:
  explicit NVVMTarget(const Chip &chip)
      : LaneTarget(warpSize, warpSize), chip(chip) {}

  Values read(Emitter &emit, const Group &group, ValueRange words,
              const Source &source) const override {
    auto kind = NVVM::ShflKind::idx;
    Value operand = source.mode ? source.offset : source.lane;
    if (source.mode == ShuffleMode::Xor)
      kind = NVVM::ShflKind::bfly;
    else if (source.mode == ShuffleMode::Up)
      kind = NVVM::ShflKind::up;
    else if (source.mode == ShuffleMode::Down)
      kind = NVVM::ShflKind::down;
    else if (source.mode == ShuffleMode::Rotate)
      operand = emit.add(emit.lane(), source.offset);

    Value members = getShuffleMask(emit, group);
    Value segments =
        getSegments(emit, kind, source.mode ? source.reach : width);
    return llvm::map_to_vector<4>(words, [&](Value word) -> Value {
      return NVVM::ShflOp::create(emit, word.getType(), members, word, operand,
                                  segments, kind, /*is_valid=*/nullptr);
    });
  }

  Value ballot(Emitter &emit, const Group &group,
               Value predicate) const override {
    Value bits =
        NVVM::VoteSyncOp::create(emit, emit.getI32Type(), group.party,
                                 predicate, NVVM::VoteSyncKind::ballot);
    return emit.bitAnd(bits, group.lanes);
  }

  Value vote(Emitter &emit, const Group &group, VoteMode mode,
             Value predicate) const override {
    if (!group.isSingle())
      return LaneTarget::vote(emit, group, mode, predicate);
    emit.use(SelectionRule::NvVote);
    return NVVM::VoteSyncOp::create(
        emit, emit.getI1Type(), group.party, predicate,
        mode == VoteMode::All ? NVVM::VoteSyncKind::all
                              : NVVM::VoteSyncKind::any);
  }

  Value match(Emitter &emit, const Group &group,
              ValueRange words) const override {
    emit.use(SelectionRule::NvMatch);
    Value equal = group.lanes;
    while (!words.empty()) {
      // One instruction compares up to 64 bits.
      size_t count = std::min<size_t>(words.size(), 2);
      Value bits = unpackWords(emit, words.take_front(count),
                               emit.getIntegerType(32 * count))[0];
      Value peers = NVVM::MatchSyncOp::create(
          emit, emit.getI32Type(), group.party, bits, NVVM::MatchSyncKind::any);
      equal = emit.bitAnd(peers, equal);
      words = words.drop_front(count);
    }
    return equal;
  }

  LogicalResult sync(Emitter &emit, const Group &group) const override {
    emit.use(SelectionRule::NvSync);
    NVVM::SyncWarpOp::create(emit, group.party);
    return success();
  }

  Values reduce(Emitter &emit, const Group &group, const Combiner &combiner,
                ValueRange values) const override {
    // Tiles would each need a turn at `redux.sync`, but share their shuffles.
    bool hasTiles = group.isExact && !group.isSingle();
    if (!chip.has(Chip::Redux) || !combiner.kind || hasTiles ||
        group.lanes != group.party)
      return {};
    Value value = values[0];
    std::optional<NVVM::ReduxKind> kind = getReduxKind(*combiner.kind);
    if (!kind || !getElementTypeOrSelf(value).isIntOrIndex())
      return {};
    auto redux = [&](Value word) -> Value {
      return NVVM::ReduxOp::create(emit, word.getType(), word, *kind,
                                   group.party);
    };

    Type type = value.getType();
    if (isa<IntegerType>(type) && type.getIntOrFloatBitWidth() <= 32) {
      emit.use(type.isInteger(32) ? SelectionRule::NvRedux
                                  : SelectionRule::NvReduxNarrow);
      bool isSigned =
          kind == NVVM::ReduxKind::MIN || kind == NVVM::ReduxKind::MAX;
      Value word = isSigned && !type.isInteger(32)
                       ? arith::ExtSIOp::create(emit, emit.getI32Type(), value)
                       : emit.resize(value, emit.getI32Type());
      return {emit.resize(redux(word), type)};
    }
    if (kind != NVVM::ReduxKind::AND && kind != NVVM::ReduxKind::OR &&
        kind != NVVM::ReduxKind::XOR)
      return {};
    emit.use(SelectionRule::NvReduxWords);
    return moveAsWords(emit, values, [&](ValueRange words) {
      return llvm::map_to_vector<4>(words, redux);
    });
  }

  /// `shfl.sync.up` itself tells which lanes had a source in their segment.
  Values scanRun(Emitter &emit, const Group &group, const Combiner &combiner,
                 ValueRange values) const override {
    emit.use(SelectionRule::NvScan);
    Value members = getShuffleMask(emit, group);
    Value segments = getSegments(emit, NVVM::ShflKind::up, group.span);
    Type pairType = LLVM::LLVMStructType::getLiteral(
        emit.getContext(), {emit.getI32Type(), emit.getI1Type()});
    Values totals = values;
    for (unsigned distance = 1; distance < group.span; distance *= 2) {
      Value hasSource;
      auto shiftUp = [&](Value word) -> Value {
        Value pair = NVVM::ShflOp::create(
            emit, pairType, members, word, emit.i32(distance), segments,
            NVVM::ShflKind::up, emit.getUnitAttr());
        hasSource = LLVM::ExtractValueOp::create(emit, pair, 1);
        return LLVM::ExtractValueOp::create(emit, pair, 0);
      };
      Values lower = moveAsWords(emit, totals, [&](ValueRange words) {
        return llvm::map_to_vector<4>(words, shiftUp);
      });
      if (combiner.kind && totals[0].getType().isInteger(32))
        totals[0] =
            selectOpaquely(emit, hasSource,
                           combiner.combine(emit, lower, totals)[0], totals[0]);
      else
        totals = combiner.prependIf(emit, hasSource, lower, totals);
    }
    return totals;
  }

private:
  Chip chip;
};
} // namespace

std::unique_ptr<LaneTarget> warp::createNVVMTarget(const Chip &chip) {
  return std::make_unique<NVVMTarget>(chip);
}
