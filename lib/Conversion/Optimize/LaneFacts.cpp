//===- LaneFacts.cpp - Which lanes run an op or use a value ---------------===//

#include "LaneFacts.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::warp;

/// How many ops one question may visit, which keeps the compiler linear.
static constexpr unsigned maxVisits = 64;

bool warp::hasOneGroup(const HandleInfo &info, unsigned width) {
  // The halves of a split take turns, but the groups of labels do not.
  for (const GroupKeys *keys = info.keys; keys; keys = keys->rest)
    if (!keys->handle.getDefiningOp<DivergeOp>())
      return false;
  return info.tileSize >= width;
}

bool warp::splitsExecutingLanes(DivergeOp split, const Routine &routine,
                                const HandleAnalysis &handles) {
  auto on = split->getParentOfType<OnOp>();
  Value executing =
      on && routine.op->isAncestor(on) ? on.getHandle() : routine.rootHandle;
  return handles.lookup(split.getHandle())->lanes ==
         handles.lookup(executing)->lanes;
}

bool warp::isLaneNumber(Value value, ThreadValues &values, unsigned width) {
  const ThreadTable *table = values.lookup(value);
  return table && llvm::equal(table->entries, llvm::seq<uint64_t>(width));
}

bool FirstThreads::areSelectedBy(Value condition) const {
  unsigned fuel = maxVisits;
  return areSelectedBy(condition, fuel);
}

bool FirstThreads::areSelectedBy(Value condition, unsigned &fuel) const {
  if (fuel == 0)
    return false;
  --fuel;
  if (auto elect = condition.getDefiningOp<ElectOp>()) {
    Type type = elect.getHandle().getType();
    return hasEveryPosition(type) && getPositionCount(type, width) >= size;
  }
  if (const ThreadTable *table = values.lookup(condition))
    // A shorter table repeats, so its first entry is that of other threads too.
    return llvm::all_of(llvm::seq(table->size()), [&](unsigned thread) {
      return !(*table)[thread] || (thread % size == 0 && table->size() >= size);
    });
  auto both = condition.getDefiningOp<arith::AndIOp>();
  return both && (areSelectedBy(both.getLhs(), fuel) ||
                  areSelectedBy(both.getRhs(), fuel));
}

bool FirstThreads::areOnlyOnesIn(Region &region) const {
  if (auto branch = dyn_cast<scf::IfOp>(region.getParentOp()))
    return &region == &branch.getThenRegion() &&
           areSelectedBy(branch.getCondition());
  auto on = dyn_cast<OnOp>(region.getParentOp());
  if (!on)
    return false;
  if (size <= width &&
      handles.lookup(on.getHandle())->bound.getMask(width) == 1)
    return true;
  auto split = on.getHandle().getDefiningOp<DivergeOp>();
  return split && split.getInside() == on.getHandle() && split.getCondition() &&
         split.getCondition().getType().isInteger(1) &&
         areSelectedBy(split.getCondition());
}

bool FirstThreads::areOnlyReadersOf(Value value) const {
  unsigned fuel = maxVisits;
  return areOnlyReadersOf(value, fuel);
}

bool FirstThreads::areOnlyReadersOf(Value value, unsigned &fuel) const {
  return llvm::all_of(value.getUsers(), [&](Operation *user) {
    if (fuel == 0)
      return false;
    --fuel;
    for (Region *region = user->getParentRegion();
         region != value.getParentRegion(); region = region->getParentRegion())
      if (areOnlyOnesIn(*region))
        return true;
    return isPure(user) && !user->getNumRegions() &&
           llvm::is_contained({"arith", "math", "vector"},
                              user->getName().getDialectNamespace()) &&
           !user->hasTrait<OpTrait::IsTerminator>() &&
           llvm::all_of(user->getResults(), [&](Value result) {
             return areOnlyReadersOf(result, fuel);
           });
  });
}
