//===- CheckUniformity.cpp - Rule `uniform` -------------------------------===//
//
// Every branch around an op that waits must be uniform over the threads that it
// waits for. A half's groups lie within its parent's, so the branches before
// its split, which were checked for the parent, pass for the half as well.
//
//===----------------------------------------------------------------------===//

#include "Checks.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "warp/Dialect/Rules.h"

using namespace mlir;
using namespace mlir::warp;

namespace {
class UniformityChecker {
public:
  UniformityChecker(const Routine &routine, WidthContext context)
      : routine(routine), context(context), uniformity(context.uniformity) {}

  LogicalResult run() {
    routine.walk([&](Operation *op) { checkOp(op); });
    return failure(hasFaults);
  }

private:
  void checkOp(Operation *op);
  LogicalResult checkWay(Operation *op, Scope scope);
  void checkPromise(Operation *op, Value value, Promise promise, Value handle,
                    const Twine &what);
  void reportBranch(Operation *op, Region &region, Scope scope);
  void noteBarrier(InFlightDiagnostic &diag, Operation *op) const;
  void noteSource(InFlightDiagnostic &diag, Value source, Scope scope);
  std::string describeAbsent(Region &region, Scope scope);
  std::optional<uint64_t> countVisits(Region &region, unsigned thread);

  const Routine &routine;
  WidthContext context;
  UniformityAnalysis &uniformity;
  /// Blocks whose whole way is known to be uniform over some groups.
  DenseSet<std::pair<Block *, const HandleInfo *>> provenWays;
  /// Each faulty branch is reported once.
  DenseSet<Operation *> reported;
  bool hasFaults = false;
};
} // namespace

void UniformityChecker::checkOp(Operation *op) {
  Value handle = isa<OnOp>(op) ? Value() : getUsedHandle(op);
  if (context.code.mayReachBarrier(op) && failed(checkWay(op, Scope::block())))
    return;
  if (handle && failed(checkWay(op, {context.handles.lookup(handle)})))
    return;

  if (auto call = dyn_cast<CallOpInterface>(op)) {
    Operation *callee = context.code.getCalleeOp(call);
    for (auto [index, value] : llvm::enumerate(call.getArgOperands()))
      checkPromise(op, value, getArgumentPromise(callee, index), handle,
                   "passes argument " + Twine(index));
  } else if (op->getParentOp() == routine.op &&
             op->hasTrait<OpTrait::IsTerminator>() && !op->getNumSuccessors()) {
    for (auto [index, value] : llvm::enumerate(op->getOperands()))
      checkPromise(op, value, getResultPromise(routine.op, index),
                   routine.rootHandle, "gives result " + Twine(index));
  }
}

void UniformityChecker::checkPromise(Operation *op, Value value,
                                     Promise promise, Value handle,
                                     const Twine &what) {
  if (promise == Promise::None || isHandle(value.getType()))
    return;
  Scope scope = promise == Promise::Block
                    ? Scope::block()
                    : Scope{context.handles.lookup(handle)};
  // Lanes may take different returns of an unstructured function.
  bool isOneOfSeveralReturns =
      !isa<CallOpInterface>(op) && !routine.getBody().hasOneBlock();
  if (!isOneOfSeveralReturns && uniformity.isUniform(value, scope))
    return;
  hasFaults = true;
  InFlightDiagnostic diag = emitRuleError(
      op, Rule::Uniform,
      what + ", which is marked 'warp.uniform', a value that may differ " +
          (scope.groups ? "within a group" : "within the block"));
  noteSource(diag, uniformity.findSource(value, scope), scope);
  diag.attachNote() << "make it uniform with '"
                    << (scope.groups ? "warp.broadcast"
                                     : "warp.block.broadcast")
                    << "', or drop the mark";
}

LogicalResult UniformityChecker::checkWay(Operation *op, Scope scope) {
  SmallVector<Block *> way;
  for (Block *block = op->getBlock();
       !provenWays.contains({block, scope.groups});
       block = block->getParentOp()->getBlock()) {
    way.push_back(block);
    if (block->getParentOp() == routine.op)
      break;
  }
  // The outermost faulty branch is where lanes first leave.
  for (Block *block : llvm::reverse(way)) {
    Operation *branch = block->getParentOp();
    bool keepsThreads =
        isa<OnOp>(branch)
            ? scope.groups != nullptr
            : branch == routine.op || uniformity.isUniformBranch(branch, scope);
    if (!keepsThreads || !block->isEntryBlock()) {
      hasFaults = true;
      if (reported.insert(branch).second)
        reportBranch(op, *block->getParent(), scope);
      return failure();
    }
    provenWays.insert({block, scope.groups});
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Diagnostics
//===----------------------------------------------------------------------===//

/// How often `thread` runs `region` each time it reaches its op, if known.
std::optional<uint64_t> UniformityChecker::countVisits(Region &region,
                                                       unsigned thread) {
  Operation *branch = region.getParentOp();
  if (auto on = dyn_cast<OnOp>(branch)) {
    const HandleInfo &info = *context.handles.lookup(on.getHandle());
    unsigned width = uniformity.getWidth();
    if (!info.isExact)
      return std::nullopt;
    return info.bound.getMask(width) >> thread % width & 1;
  }
  if (!isa<scf::IfOp, scf::IndexSwitchOp, scf::ForOp>(branch))
    return std::nullopt;

  auto loop = dyn_cast<scf::ForOp>(branch);
  SmallVector<int64_t, 3> operands;
  for (Value operand : branch->getOperands().take_front(loop ? 3 : 1)) {
    const ThreadTable *table = uniformity.getThreadValues().lookup(operand);
    if (!table)
      return std::nullopt;
    operands.push_back(llvm::SignExtend64(
        (*table)[thread], getTrackedBitWidth(operand.getType())));
  }
  if (loop) {
    if (loop.getUnsignedCmp() || operands[2] <= 0)
      return std::nullopt;
    if (operands[1] <= operands[0])
      return 0;
    return llvm::divideCeil(uint64_t(operands[1]) - uint64_t(operands[0]),
                            uint64_t(operands[2]));
  }
  if (auto choice = dyn_cast<scf::IndexSwitchOp>(branch)) {
    ArrayRef<int64_t> cases = choice.getCases();
    const auto *match = llvm::find(cases, operands[0]);
    return &region == (match == cases.end()
                           ? &choice.getDefaultRegion()
                           : &choice.getCaseRegions()[match - cases.begin()]);
  }
  return (operands[0] != 0) == (region.getRegionNumber() == 0);
}

/// Ends the sentence "... waits for" with who stays out of `region`.
std::string UniformityChecker::describeAbsent(Region &region, Scope scope) {
  unsigned width = uniformity.getWidth();
  bool isLoop = isa<scf::ForOp, scf::WhileOp>(region.getParentOp());
  auto findAbsent = [&](ArrayRef<unsigned> threads) {
    SmallVector<uint64_t> visits;
    for (unsigned thread : threads)
      visits.push_back(countVisits(region, thread).value_or(0));
    uint64_t most = visits.empty() ? 0 : *llvm::max_element(visits);
    SmallVector<unsigned> absent;
    for (auto [thread, count] : llvm::zip_equal(threads, visits))
      if (count < most)
        absent.push_back(thread);
    return absent;
  };
  auto ending = [&](size_t count) -> std::string {
    if (isLoop)
      return count == 1 ? ", which leaves the loop early"
                        : ", which leave the loop early";
    return count == 1 ? ", which skips it" : ", which skip it";
  };
  std::string unsure = isLoop ? ", some of which may leave the loop early"
                              : ", some of which may skip it";

  unsigned threads = routine.block ? countThreads(*routine.block) : width;
  if (!scope.groups) {
    SmallVector<unsigned> absent =
        findAbsent(llvm::to_vector(llvm::seq(threads)));
    if (absent.empty() || !routine.block)
      return "all threads of the block" + unsure;
    return describeNumbers("thread", absent) + ending(absent.size());
  }

  uint64_t bound = scope.groups->bound.getMask(width);
  unsigned tileSize = std::min(scope.groups->tileSize, width);
  for (unsigned first = 0; first < threads; first += tileSize) {
    SmallVector<unsigned> group;
    for (unsigned thread :
         llvm::seq(first, std::min(first + tileSize, threads)))
      if (bound >> thread % width & 1)
        group.push_back(thread);
    uint64_t lanes = 0;
    for (unsigned thread : findAbsent(group))
      lanes |= uint64_t(1) << thread % width;
    if (lanes)
      return context.describe(lanes, routine) + ending(llvm::popcount(lanes));
  }
  if (scope.groups->isExact && tileSize == width)
    return context.describe(bound, routine) + unsure;
  return "all lanes of its group" + unsure;
}

void UniformityChecker::noteSource(InFlightDiagnostic &diag, Value source,
                                   Scope scope) {
  bool isPerWarp = !scope.groups && uniformity.isUniform(source, Scope::warp());
  Diagnostic &note = diag.attachNote(source.getLoc());
  note << "it depends on this " << (isPerWarp ? "per-warp" : "per-lane")
       << " value";
  Operation *owner = source.getParentBlock()->getParentOp();
  if (isa<BlockArgument>(source) && isa<FunctionOpInterface>(owner) &&
      !isKernel(owner))
    note << "; if all callers pass a uniform one, mark it 'warp.uniform"
         << (scope.groups ? "" : " = \"block\"") << "'";
}

void UniformityChecker::noteBarrier(InFlightDiagnostic &diag,
                                    Operation *op) const {
  // Each routine's barrier was found before those of its callers, so this ends.
  Operation *barrier = op;
  while (auto call = dyn_cast<CallOpInterface>(barrier)) {
    const Routine *callee = context.code.getCallee(call);
    if (!callee) {
      diag.attachNote(call.getLoc())
          << "an external or indirect call may reach a barrier";
      return;
    }
    barrier = callee->barrier;
  }
  if (barrier != op)
    diag.attachNote(barrier->getLoc()) << "the call reaches this barrier";
}

void UniformityChecker::reportBranch(Operation *op, Region &region,
                                     Scope scope) {
  Operation *branch = region.getParentOp();
  InFlightDiagnostic diag = emitRuleError(
      op, Rule::Uniform, "waits for " + describeAbsent(region, scope));
  if (!scope.groups)
    noteBarrier(diag, op);

  bool isLoop = isa<scf::ForOp, scf::WhileOp>(branch);
  if (!isLoop && !isa<scf::IfOp, scf::IndexSwitchOp, OnOp>(branch)) {
    diag.attachNote(branch->getLoc())
        << "it is not known which lanes run this region";
    diag.attachNote() << "lower the op to 'scf.if', 'scf.for' or 'scf.while'";
    return;
  }
  diag.attachNote(branch->getLoc())
      << "they leave at this " << (isLoop ? "loop" : "branch");
  if (!isa<OnOp>(branch))
    if (Value source = uniformity.findBranchSource(branch, scope))
      noteSource(diag, source, scope);

  Diagnostic &fix = diag.attachNote();
  unsigned width = uniformity.getWidth();
  if (!scope.groups)
    fix << "move it to where the whole block runs it";
  else if (width != getClaimedWidths(routine.getPinnedWidth()).front())
    fix << "this is right for 32 lanes; use a '!warp.tile', or pin the width "
           "as "
           "in '!warp.lanes<all, 32>'";
  else if (isLoop)
    fix << "loop while 'warp.vote any' holds, and split the lanes with "
           "'warp.diverge' inside the loop";
  else
    fix << "split the lanes with 'warp.diverge' and use 'warp.on'";
}

LogicalResult warp::checkUniformity(const Routine &routine,
                                    WidthContext context) {
  return UniformityChecker(routine, context).run();
}
