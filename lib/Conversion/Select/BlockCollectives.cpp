//===- BlockCollectives.cpp - Block-wide ops from warp-level ones ---------===//
//
// Each warp posts its total to an inbox in workgroup memory. After a barrier
// the first warp combines the totals and writes an outbox, which all read after
// a second barrier. The inbox is read only between the two barriers and the
// outbox is written only there, so the next op may reuse both with no third.
//
// In a known block, every warp can combine the totals for itself, with no
// outbox. An op that runs only once then takes an inbox of its own in place of
// the second barrier.
//
//===----------------------------------------------------------------------===//

#include "Collectives.h"
#include "Payload.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::warp;

/// Tells the project's buffers from a user's global with the same name.
static constexpr StringLiteral scratchMark = "block_scratch";

/// Up to this many words, one thread reads and combines all of an inbox faster
/// than shuffles would.
static constexpr unsigned maxWordsInRegisters = 8;
/// What inboxes of their own may add to a kernel's workgroup memory.
static constexpr unsigned maxOwnInboxes = 4;
static constexpr unsigned maxOwnWords = 64;

static unsigned getMaxWarps(const Emitter &emit) {
  return llvm::divideCeil(
      emit.block ? countThreads(*emit.block) : maxBlockThreads, emit.width);
}

/// Whether each thread runs `op` at most once in a launch.
static bool runsOnce(Operation *op) {
  do
    op = op->getParentOp();
  while (isa<scf::IfOp, scf::IndexSwitchOp>(op));
  return isKernel(op);
}

/// A workgroup buffer of `type`, which all block-wide ops near `op` share
/// unless it `isOwn`.
static Value getScratch(Emitter &emit, Operation *op, MemRefType type,
                        bool isOwn, SymbolTableCollection &symbols) {
  Operation *scope = SymbolTable::getNearestSymbolTable(op);
  SymbolTable &table = symbols.getSymbolTable(scope);
  std::string name = ("__warp_scratch_" + Twine(type.getDimSize(1)) + "x" +
                      Twine(type.getDimSize(2)))
                         .str();
  if (isOwn)
    name += "_own";
  for (Operation *taken = table.lookup(name);
       taken && !isOwn && !taken->hasAttr(scratchMark);
       taken = table.lookup(name))
    name += '_';
  if (isOwn || !table.lookup(name)) {
    OpBuilder detached(emit.getContext());
    auto global = memref::GlobalOp::create(
        detached, emit.getLoc(), name, emit.getStringAttr("private"), type,
        /*initial_value=*/emit.getUnitAttr(), /*constant=*/false,
        /*alignment=*/emit.getI64IntegerAttr(16));
    global->setAttr(scratchMark, emit.getUnitAttr());
    name = table.insert(global, scope->getRegion(0).front().begin()).str();
  }
  return memref::GetGlobalOp::create(emit, type, name);
}

namespace {
/// The exchange of one op between the warps of a block.
class Exchange {
public:
  Exchange(Emitter &emit, const Group &warp, Operation *op,
           SymbolTableCollection &symbols, unsigned &ownInboxes)
      : emit(emit), warp(warp), op(op), symbols(symbols),
        ownInboxes(ownInboxes) {}

  Values reduce(const Combiner &combiner, ValueRange values);
  Values scan(BlockScanOp scan);
  Values broadcast(ValueRange values);

private:
  enum Box : uint8_t { Inbox, Outbox };

  bool isOneWarp();
  bool canEachWarpCombine() const;
  Values withTotals(ValueRange totals, function_ref<Values()> combine);
  Group getHolders() const;
  Values reduceInRegisters(const Combiner &combiner, TypeRange types);
  void store(Value isWriter, Box box, Value slot, ValueRange values);
  Values load(Box box, Value slot, TypeRange types);
  void combineWarps(ValueRange totals,
                    function_ref<Values(const Group &, ValueRange)> combine);
  Values getIndices(Box box, Value slot, unsigned word);

  Emitter &emit;
  const Group &warp;
  Operation *op;
  SymbolTableCollection &symbols;
  unsigned &ownInboxes;
  Value scratch;
  bool hasOwnInbox = false;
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
        {hasOwnInbox ? 1 : 2, getMaxWarps(emit),
         static_cast<int64_t>(words.size())},
        emit.getI32Type(), AffineMap(),
        emit.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup));
    scratch = getScratch(emit, op, type, hasOwnInbox, symbols);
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

/// Whether every warp is full, and its lanes divide evenly among the totals.
bool Exchange::canEachWarpCombine() const {
  return emit.target.optimizes && emit.block &&
         llvm::isPowerOf2_32(countThreads(*emit.block));
}

/// Runs of as many lanes as there are warps, in a full warp.
Group Exchange::getHolders() const {
  Group holders = warp;
  holders.span = getMaxWarps(emit);
  holders.isExact = holders.wholeWarpRuns = true;
  holders.isAlone = holders.span == emit.width;
  holders.readers = Readers::All;
  holders.party = emit.mask(lowLanes(emit.width));
  holders.lanes = holders.isAlone ? holders.party
                                  : emit.shl(emit.mask(lowLanes(holders.span)),
                                             emit.tileStart(holders.span));
  return holders;
}

/// Takes `totals` from the last lane of each warp, and lets all read the inbox.
Values Exchange::withTotals(ValueRange totals, function_ref<Values()> combine) {
  hasOwnInbox =
      runsOnce(op) && ownInboxes < maxOwnInboxes &&
      packWords(emit, totals).size() * getMaxWarps(emit) <= maxOwnWords;
  ownInboxes += hasOwnInbox;
  Value isLast = emit.eq(emit.lane(), emit.highestLane(warp.lanes));
  store(isLast, Inbox, emit.warp(), totals);
  gpu::BarrierOp::create(emit);
  Values results = combine();
  if (hasOwnInbox)
    emit.use(SelectionRule::BlockOneBarrier);
  else
    gpu::BarrierOp::create(emit);
  return results;
}

Values Exchange::reduceInRegisters(const Combiner &combiner, TypeRange types) {
  emit.use(SelectionRule::BlockWarpsInRegisters);
  unsigned count = getMaxWarps(emit);
  SmallVector<Values> totals;
  for (unsigned slot : llvm::seq(count))
    totals.push_back(load(Inbox, emit.i32(slot), types));
  for (unsigned step = 1; step < count; step *= 2)
    for (unsigned slot = 0; slot + step < count; slot += 2 * step)
      totals[slot] = combiner.combine(emit, totals[slot], totals[slot + step]);
  return totals[0];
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
      holders = getHolders();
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
  if (isOneWarp())
    return emitReduce(emit, warp, combiner, values);
  Group posting = warp;
  posting.readers = Readers::Last;
  Values totals = emitReduce(emit, posting, combiner, values);
  TypeRange types = values.getTypes();
  if (emit.target.optimizes && emit.block &&
      packWords(emit, totals).size() * getMaxWarps(emit) <= maxWordsInRegisters)
    return withTotals(totals,
                      [&] { return reduceInRegisters(combiner, types); });
  if (canEachWarpCombine())
    return withTotals(totals, [&] {
      emit.use(SelectionRule::BlockWarpsInEachWarp);
      Value isNeeded = warp.readers == Readers::First ? emit.eq(emit.warp(), 0)
                                                      : emit.boolean(true);
      auto combine = [&] {
        Values posted =
            load(Inbox, emit.tilePosition(getMaxWarps(emit)), types);
        return emitReduce(emit, getHolders(), combiner, posted);
      };
      return emit.guard(isNeeded, combine, values);
    });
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
    Values prefixes;
    auto scanWarps = [&](const Group &holders, ValueRange posted) {
      return emitInclusiveScan(emit, holders, combiner, posted);
    };
    if (canEachWarpCombine()) {
      emit.use(SelectionRule::BlockWarpsInEachWarp);
      prefixes = withTotals(inclusive, [&] {
        Value slot = emit.tilePosition(getMaxWarps(emit));
        return scanWarps(getHolders(), load(Inbox, slot, values.getTypes()));
      });
    } else {
      combineWarps(inclusive, scanWarps);
    }
    auto getPrefix = [&](Value lastWarp) {
      if (prefixes.empty())
        return load(Outbox, lastWarp, values.getTypes());
      Source holder{lastWarp, emit.width};
      holder.isUniform = true;
      return emitRead(emit, getHolders(), prefixes, holder);
    };
    Value warpId = emit.warp();
    Value hasLower = emit.ne(warpId, 0);
    lowerWarps = getPrefix(emit.select(hasLower, emit.sub(warpId, 1), 0));
    inclusive = combiner.prependIf(emit, hasLower, lowerWarps, inclusive);
    if (scan.getWithTotal())
      total = getPrefix(emit.sub(emit.warpCount(), 1));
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
                                            SymbolTableCollection &symbols,
                                            unsigned &ownInboxes) {
  if (getMaxWarps(emit) > emit.width)
    return emit.emitError("a block-wide op needs a known block of at most ")
           << emit.width * emit.width << " threads when a warp has "
           << emit.width << " lanes";
  Exchange exchange(emit, warp, op, symbols, ownInboxes);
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
