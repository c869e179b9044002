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
    for (Operation *op : routine.notableOps)
      checkOp(op);
    return failure(hasFaults);
  }

private:
  void checkOp(Operation *op);
  bool isProven(Block *block, Scope scope) const;
  bool keepsThreads(Block &block, Scope scope);
  LogicalResult checkWay(Operation *op, Scope scope);
  void checkCallee(CallOpInterface call);
  bool isNeverRun(Operation *op) const {
    return findArrivingThreads(*op->getParentRegion(), routine, context)
        .empty();
  }
  void checkPromise(Operation *op, Value value, Promise promise, Value handle,
                    const Twine &what);
  void reportBranch(Operation *op, Region &region, Scope scope);
  void noteBarrier(InFlightDiagnostic &diag, Operation *op) const;
  void noteOrigin(InFlightDiagnostic &diag, Origin origin, Scope scope);
  void noteFix(InFlightDiagnostic &diag, Operation *branch, Scope scope);
  std::string describeAbsent(Region &region, Scope scope);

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
  if (isa<OnOp, MergeOp, YieldOp>(op))
    return;
  if (op->getBlock() != &routine.getBody().front()) {
    if (context.code.mayReachBarrier(op) &&
        failed(checkWay(op, Scope::block())))
      return;
    Value handle = getUsedHandle(op);
    if (handle && failed(checkWay(op, {context.handles.lookup(handle)})))
      return;
  }
  if (isa_and_present<WarpDialect>(op->getDialect()))
    return;

  if (auto call = dyn_cast<CallOpInterface>(op)) {
    checkCallee(call);
    Value handle = getUsedHandle(op);
    Operation *callee = context.code.getCalleeOp(call);
    if (auto function = dyn_cast_if_present<FunctionOpInterface>(callee);
        !function || !function.getArgAttrsAttr())
      return;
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

/// An indirect call is a branch to its callee, which may hold a barrier.
void UniformityChecker::checkCallee(CallOpInterface call) {
  auto callee = dyn_cast_if_present<Value>(call.getCallableForCallee());
  if (!callee || uniformity.isUniform(callee, Scope::block()) ||
      isNeverRun(call))
    return;
  hasFaults = true;
  InFlightDiagnostic diag =
      emitRuleError(call, Rule::Uniform,
                    "waits for all threads of the block, some of which may "
                    "call another function");
  noteBarrier(diag, call);
  noteOrigin(diag, uniformity.findOrigin(callee, Scope::block()),
             Scope::block());
  diag.attachNote() << "branch, and call each function directly";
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
  if ((!isOneOfSeveralReturns && uniformity.isUniform(value, scope)) ||
      isNeverRun(op))
    return;
  hasFaults = true;
  InFlightDiagnostic diag = emitRuleError(
      op, Rule::Uniform,
      what + ", which is marked 'warp.uniform', a value that may differ " +
          (scope.groups ? "within a group" : "within the block"));
  noteOrigin(diag, uniformity.findOrigin(value, scope), scope);
  diag.attachNote() << "make it uniform with '"
                    << (scope.groups ? "warp.broadcast"
                                     : "warp.block.broadcast")
                    << "', or drop the mark";
}

/// Whether the threads of `scope` that reach the op of `block` run it together.
bool UniformityChecker::keepsThreads(Block &block, Scope scope) {
  Operation *branch = block.getParentOp();
  if (!block.isEntryBlock())
    return false;
  if (isa<OnOp>(branch))
    return scope.groups != nullptr;
  if (branch == routine.op || uniformity.isUniformBranch(branch, scope))
    return true;
  std::optional<SmallVector<unsigned>> absent =
      findAbsentThreads(*block.getParent(), scope, routine, context);
  return absent && absent->empty();
}

/// A way that keeps wider groups together keeps these too. That is what makes
/// nested splits linear: each finds its parent's way already done.
bool UniformityChecker::isProven(Block *block, Scope scope) const {
  if (block == &routine.getBody().front())
    return true;
  constexpr unsigned maxSteps = 4;
  const HandleInfo *groups = scope.groups;
  for (unsigned step = 0; groups && step < maxSteps; ++step) {
    if (provenWays.contains({block, groups}))
      return true;
    groups = groups->wider;
  }
  return provenWays.contains({block, nullptr});
}

LogicalResult UniformityChecker::checkWay(Operation *op, Scope scope) {
  SmallVector<Block *> way;
  for (Block *block = op->getBlock(); !isProven(block, scope);
       block = block->getParentOp()->getBlock()) {
    way.push_back(block);
    if (block->getParentOp() == routine.op)
      break;
  }
  // The outermost faulty branch is where lanes first leave.
  for (Block *block : llvm::reverse(way)) {
    if (!keepsThreads(*block, scope)) {
      hasFaults = true;
      if (reported.insert(block->getParentOp()).second)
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

/// Ends the sentence "... waits for" with who stays out of `region`.
std::string UniformityChecker::describeAbsent(Region &region, Scope scope) {
  unsigned width = uniformity.getWidth();
  bool isLoop = isa<scf::ForOp, scf::WhileOp>(region.getParentOp());
  SmallVector<unsigned> absent =
      findAbsentThreads(region, scope, routine, context)
          .value_or(SmallVector<unsigned>());
  if (absent.empty() || (!scope.groups && !routine.block)) {
    std::string awaited = "all lanes of its group";
    if (!scope.groups)
      awaited = "all threads of the block";
    else if (scope.groups->isExact && scope.groups->tileSize >= width)
      awaited = context.describe(scope.groups->bound.getMask(width), routine);
    return awaited + ", some of which may " +
           (isLoop ? "leave the loop early" : "skip it");
  }

  uint64_t lanes = 0;
  for (unsigned thread : absent)
    lanes |= uint64_t(1) << thread % width;
  std::string ending = absent.size() == 1 ? "s" : "";
  return (scope.groups ? context.describe(lanes, routine)
                       : describeNumbers("thread", absent)) +
         ", which " +
         (isLoop ? "leave" + ending + " the loop early"
                 : "skip" + ending + " it");
}

void UniformityChecker::noteOrigin(InFlightDiagnostic &diag, Origin origin,
                                   Scope scope) {
  Value source = origin.value;
  if (origin.call)
    diag.attachNote(origin.call->getLoc()) << "this call passes the value in";
  StringRef kind = "per-lane";
  if (uniformity.isUniform(source, Scope::warp()))
    kind = "per-warp";
  else if (uniformity.isUniform(source, Scope::tiles(2)))
    kind = "per-tile";
  Diagnostic &note = diag.attachNote(source.getLoc());
  note << "it depends on this " << kind << " value";
  Operation *owner = source.getParentBlock()->getParentOp();
  if (isa<BlockArgument>(source) && isa<FunctionOpInterface>(owner) &&
      !isKernel(owner))
    note << "; if all callers pass a uniform one, mark it 'warp.uniform"
         << (scope.groups ? "" : " = \"block\"") << "'";
  if (origin.signedDivision)
    diag.attachNote(origin.signedDivision->getLoc())
        << "this signed division may round a negative value up; an unsigned "
           "one would be uniform";
}

void UniformityChecker::noteFix(InFlightDiagnostic &diag, Operation *branch,
                                Scope scope) {
  Diagnostic &fix = diag.attachNote();
  unsigned width = uniformity.getWidth();
  if (!scope.groups) {
    fix << "move it to where the whole block runs it";
    return;
  }
  if (width > getClaimedWidths(routine.getPinnedWidth()).front())
    fix << "pin the width to 32, as in '!warp.lanes<all, 32>'";
  else if (isa<scf::ForOp, scf::WhileOp>(branch))
    fix << "loop while 'warp.vote any' holds, and split the lanes with "
           "'warp.diverge' inside the loop";
  else
    fix << "split the lanes with 'warp.diverge' and use 'warp.on'";
  for (unsigned size = width / 2; size > 1; size /= 2)
    if (uniformity.isUniformBranch(branch, Scope::tiles(size))) {
      fix << "; or use a '!warp.tile<" << size
          << ">', whose lanes stay together";
      break;
    }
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
    if (Origin origin = uniformity.findBranchOrigin(branch, scope);
        origin.value)
      noteOrigin(diag, origin, scope);
  noteFix(diag, branch, scope);
}

LogicalResult warp::checkUniformity(const Routine &routine,
                                    WidthContext context) {
  return UniformityChecker(routine, context).run();
}
