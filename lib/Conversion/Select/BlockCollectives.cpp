//===- BlockCollectives.cpp - Block-wide ops from warp-level ones ---------===//
//
// Each warp posts its total to an inbox in workgroup memory. After a barrier
// the first warp combines the totals and writes an outbox, which all read after
// a second barrier. The inbox is read only between the two barriers and the
// outbox is written only there, so the next op may reuse both with no third.
//
//===----------------------------------------------------------------------===//

#include "Collectives.h"
#include "Payload.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::warp;

/// Tells the project's buffers from a user's global with the same name.
static constexpr StringLiteral scratchMark = "block_scratch";

static unsigned getMaxWarps(const Emitter &emit) {
  return llvm::divideCeil(
      emit.block ? countThreads(*emit.block) : maxBlockThreads, emit.width);
}

/// The workgroup buffer of `type` that all block-wide ops near `op` share.
static Value getScratch(Emitter &emit, Operation *op, MemRefType type,
                        SymbolTableCollection &symbols) {
  Operation *scope = SymbolTable::getNearestSymbolTable(op);
  SymbolTable &table = symbols.getSymbolTable(scope);
  std::string name = ("__warp_scratch_" + Twine(type.getDimSize(1)) + "x" +
                      Twine(type.getDimSize(2)))
                         .str();
  for (Operation *taken = table.lookup(name);
       taken && !taken->hasAttr(scratchMark); taken = table.lookup(name))
    name += '_';
  if (!table.lookup(name)) {
    OpBuilder detached(emit.getContext());
    auto global = memref::GlobalOp::create(
        detached, emit.getLoc(), name, emit.getStringAttr("private"), type,
        /*initial_value=*/emit.getUnitAttr(), /*constant=*/false,
        /*alignment=*/nullptr);
    global->setAttr(scratchMark, emit.getUnitAttr());
    table.insert(global, scope->getRegion(0).front().begin());
  }
  return memref::GetGlobalOp::create(emit, type, name);
}

namespace {
/// The exchange of one op between the warps of a block.
class Exchange {
public:
  Exchange(Emitter &emit, const Group &warp, Operation *op,
           SymbolTableCollection &symbols)
      : emit(emit), warp(warp), op(op), symbols(symbols) {}

  Values reduce(const Combiner &combiner, ValueRange values);
  Values scan(BlockScanOp scan);
  Values broadcast(ValueRange values);

private:
  enum Box : uint8_t { Inbox, Outbox };

  bool isOneWarp();
  void store(Value isWriter, Box box, Value slot, ValueRange values);
  Values load(Box box, Value slot, TypeRange types);
  void combineWarps(ValueRange totals,
                    function_ref<Values(const Group &, ValueRange)> combine);
  Values getIndices(Box box, Value slot, unsigned word);

  Emitter &emit;
  const Group &warp;
  Operation *op;
  SymbolTableCollection &symbols;
  Value scratch;
};
} // namespace

bool Exchange::isOneWarp() {
  if (getMaxWarps(emit) == 1)
    emit.use(SelectionRule::BlockOneWarp);
  return getMaxWarps(emit) == 1;
}

Values Exchange::getIndices(Box box, Value slot, unsigned word) {
  Type index = emit.getIndexType();
  return {emit.constant(index, box), emit.resize(slot, index),
          emit.constant(index, word)};
}

void Exchange::store(Value isWriter, Box box, Value slot, ValueRange values) {
  Values words = packWords(emit, values);
  if (!scratch) {
    auto type = MemRefType::get(
        {2, getMaxWarps(emit), static_cast<int64_t>(words.size())},
        emit.getI32Type(), AffineMap(),
        emit.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup));
    scratch = getScratch(emit, op, type, symbols);
  }
  emit.guard(isWriter, [&] {
    for (auto [index, word] : llvm::enumerate(words))
      memref::StoreOp::create(emit, word, scratch,
                              getIndices(box, slot, index));
    return Values();
  });
}

Values Exchange::load(Box box, Value slot, TypeRange types) {
  Values words;
  for (int64_t word :
       llvm::seq(cast<MemRefType>(scratch.getType()).getDimSize(2)))
    words.push_back(
        memref::LoadOp::create(emit, scratch, getIndices(box, slot, word)));
  return unpackWords(emit, words, types);
}

/// Takes `totals` from the last lane of each warp. Leaves in slot i of the
/// outbox what `combine` gives the lane that got the total of warp i.
void Exchange::combineWarps(
    ValueRange totals,
    function_ref<Values(const Group &, ValueRange)> combine) {
  Value isLast = emit.eq(emit.lane(), emit.highestLane(warp.lanes));
  store(isLast, Inbox, emit.warp(), totals);
  gpu::BarrierOp::create(emit);

  emit.guard(emit.eq(emit.warp(), 0), [&] {
    Value count = emit.warpCount();
    unsigned maxWarps = getMaxWarps(emit);
    Group holders = warp;
    holders.span = llvm::PowerOf2Ceil(maxWarps);
    Value slot;
    if (emit.block && holders.span == maxWarps) {
      // The first of several warps is full, and each of its runs does the job.
      emit.use(SelectionRule::BlockWarpsInTile);
      holders.isExact = holders.wholeWarpRuns = true;
      holders.party = emit.mask(lowLanes(emit.width));
      holders.lanes =
          emit.shl(emit.mask(lowLanes(maxWarps)), emit.tileStart(maxWarps));
      slot = emit.tilePosition(maxWarps);
    } else {
      emit.use(SelectionRule::BlockWarpsInSubset);
      Value last = emit.sub(count, 1);
      holders = holders.restrictedTo(emit.sub(emit.shl(emit.mask(2), last), 1));
      slot = emit.min(emit.lane(), last);
    }
    Values results = combine(holders, load(Inbox, slot, totals.getTypes()));
    store(emit.ult(emit.lane(), count), Outbox, emit.lane(), results);
    return Values();
  });
  gpu::BarrierOp::create(emit);
}

Values Exchange::reduce(const Combiner &combiner, ValueRange values) {
  Values totals = emitReduce(emit, warp, combiner, values);
  if (isOneWarp())
    return totals;
  combineWarps(totals, [&](const Group &holders, ValueRange posted) {
    return emitReduce(emit, holders, combiner, posted);
  });
  return load(Outbox, emit.i32(0), values.getTypes());
}

Values Exchange::scan(BlockScanOp scan) {
  Combiner combiner(scan);
  ValueRange values = scan.getValues();
  Values inclusive = emitInclusiveScan(emit, warp, combiner, values);
  Values lowerWarps, total;
  if (isOneWarp()) {
    if (scan.getWithTotal())
      total = emitReadLast(emit, warp, inclusive);
  } else {
    combineWarps(inclusive, [&](const Group &holders, ValueRange posted) {
      return emitInclusiveScan(emit, holders, combiner, posted);
    });
    Value warpId = emit.warp();
    Value hasLower = emit.ne(warpId, 0);
    lowerWarps = load(Outbox, emit.select(hasLower, emit.sub(warpId, 1), 0),
                      values.getTypes());
    inclusive = combiner.prependIf(emit, hasLower, lowerWarps, inclusive);
    if (scan.getWithTotal())
      total = load(Outbox, emit.sub(emit.warpCount(), 1), values.getTypes());
  }

  Values results = inclusive;
  if (scan.getMode() == ScanMode::Exclusive) {
    auto readPrevious = [&] {
      Values previous = emitReadPrevious(emit, warp, inclusive);
      return lowerWarps.empty() ? previous
                                : emit.selectEach(emit.eq(emit.lane(), 0),
                                                  lowerWarps, previous);
    };
    Value hasPrevious = emit.ne(emit.thread(), 0);
    results = emitExclusive(emit, combiner,
                            {values, inclusive, hasPrevious, readPrevious},
                            scan.getInit());
  }
  results.append(total);
  return results;
}

Values Exchange::broadcast(ValueRange values) {
  if (isOneWarp())
    return emitReadFirst(emit, warp, values);
  Value slot = emit.i32(0);
  store(emit.eq(emit.thread(), 0), Inbox, slot, values);
  gpu::BarrierOp::create(emit);
  Values first = load(Inbox, slot, values.getTypes());
  gpu::BarrierOp::create(emit);
  return first;
}

FailureOr<Values> warp::emitBlockCollective(Emitter &emit, const Group &warp,
                                            Operation *op,
                                            SymbolTableCollection &symbols) {
  if (getMaxWarps(emit) > emit.width)
    return emit.emitError("a block-wide op needs a known block of at most ")
           << emit.width * emit.width << " threads when a warp has "
           << emit.width << " lanes";
  Exchange exchange(emit, warp, op, symbols);
  Values results =
      TypeSwitch<Operation *, Values>(op)
          .Case([&](BlockReduceOp reduce) {
            return exchange.reduce(Combiner(reduce), reduce.getValues());
          })
          .Case([&](BlockScanOp scan) { return exchange.scan(scan); })
          .Case([&](BlockVoteOp vote) {
            bool isAll = vote.getMode() == VoteMode::All;
            return exchange.reduce(
                Combiner(isAll ? CombiningKind::And : CombiningKind::Or),
                vote->getOperands().drop_front());
          })
          .Case([&](BlockBroadcastOp broadcast) {
            return exchange.broadcast(broadcast->getOperands().drop_front());
          });
  return results;
}
