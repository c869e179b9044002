//===- DeviceCode.cpp - The routines that run on a GPU --------------------===//

#include "warp/Analysis/DeviceCode.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "warp/Dialect/WarpOps.h"

using namespace mlir;
using namespace mlir::warp;

unsigned Routine::getPinnedWidth() const {
  return rootHandle ? warp::getPinnedWidth(rootHandle.getType()) : 0;
}

/// Whether only direct calls in the module can run `routine`.
static bool isInternal(const Routine &routine) {
  auto symbol = dyn_cast<SymbolOpInterface>(routine.op);
  return symbol && !routine.addressTaker && symbol.isPrivate() &&
         !isKernel(routine.op);
}

bool Routine::hasKnownCallers() const {
  return !callers.empty() && isInternal(*this);
}

void Routine::walk(function_ref<void(Operation *)> visit) const {
  getBody().walk<WalkOrder::PreOrder>([&](Operation *nested) {
    visit(nested);
    return isa<gpu::LaunchOp, FunctionOpInterface>(nested)
               ? WalkResult::skip()
               : WalkResult::advance();
  });
}

bool warp::isBarrier(Operation *op) {
  if (isa<gpu::BarrierOp, gpu::AllReduceOp>(op) || op->hasTrait<BlockWide>())
    return true;
  return llvm::is_contained({"nvvm.barrier0", "nvvm.barrier", "rocdl.barrier",
                             "rocdl.s.barrier", "amdgpu.lds_barrier"},
                            op->getName().getStringRef());
}

DeviceCode::DeviceCode(Operation *root) {
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isa<func::FuncOp, gpu::GPUFuncOp, gpu::LaunchOp>(op) ||
        op->getRegion(0).empty())
      return;
    Routine &routine = routines[op];
    routine.op = op;
    routine.rootHandle = getRootHandle(op);
    routine.block = getKnownBlockShape(op);
  });

  SymbolTableCollection symbols;
  SmallVector<Routine *> withBarriers;
  for (Routine &routine : llvm::make_second_range(routines)) {
    routine.walk([&](Operation *op) {
      if (!routine.barrier && isBarrier(op))
        routine.barrier = op;
      auto call = dyn_cast<CallOpInterface>(op);
      if (!call)
        return;
      routine.calls.push_back(call);
      if (isa<Value>(call.getCallableForCallee()))
        return;
      callees[op] = call.resolveCallableInTable(&symbols);
      if (Routine *callee = find(callees[op]))
        callee->callers.push_back(call);
    });
    if (routine.barrier)
      withBarriers.push_back(&routine);
  }
  findAddressTakers(root, symbols);

  // Only a barrier that is certain makes its callers device code: host code
  // calls external functions too.
  spreadBarriers(std::move(withBarriers));
  spreadDeviceCode();
  SmallVector<Routine *> withUnknownCalls;
  for (Routine &routine : llvm::make_second_range(routines))
    for (CallOpInterface call : routine.calls)
      if (!routine.barrier && !getCallee(call)) {
        routine.barrier = call;
        withUnknownCalls.push_back(&routine);
      }
  spreadBarriers(std::move(withUnknownCalls));
  findDeadCode();
  inferBlocks();
}

Routine *DeviceCode::find(Operation *op) {
  auto *found = routines.find(op);
  return found == routines.end() ? nullptr : &found->second;
}

const Routine *DeviceCode::getRoutineOf(Block *block) const {
  auto [cached, isNew] = routineOfBlock.try_emplace(block);
  if (isNew) {
    Operation *owner = block->getParentOp();
    if (!isa<FunctionOpInterface, gpu::LaunchOp>(owner))
      owner = getEnclosingRoutine(owner);
    const auto *found = routines.find(owner);
    cached->second = found == routines.end() ? nullptr : &found->second;
  }
  return cached->second;
}

const Routine *DeviceCode::getCallee(CallOpInterface call) const {
  const auto *found = routines.find(getCalleeOp(call));
  return found == routines.end() ? nullptr : &found->second;
}

bool DeviceCode::mayReachBarrier(Operation *op) const {
  auto call = dyn_cast<CallOpInterface>(op);
  if (!call)
    return isBarrier(op);
  const Routine *callee = getCallee(call);
  return !callee || callee->barrier;
}

void DeviceCode::findAddressTakers(Operation *root,
                                   SymbolTableCollection &symbols) {
  if (llvm::all_of(llvm::make_first_range(routines), isKernel))
    return;
  root->walk([&](Operation *op) {
    if (callees.contains(op) ||
        isa_and_present<WarpDialect, arith::ArithDialect>(op->getDialect()))
      return;
    op->getAttrDictionary().walk<WalkOrder::PreOrder>([&](SymbolRefAttr name) {
      if (Routine *named = find(symbols.lookupNearestSymbolFrom(op, name)))
        named->addressTaker = op;
      return WalkResult::skip();
    });
  });
}

void DeviceCode::spreadBarriers(SmallVector<Routine *> pending) {
  while (!pending.empty())
    for (CallOpInterface call : pending.pop_back_val()->callers) {
      Routine *caller = find(getEnclosingRoutine(call));
      if (caller->barrier)
        continue;
      caller->barrier = call;
      pending.push_back(caller);
    }
}

void DeviceCode::spreadDeviceCode() {
  SmallVector<Routine *> pending;
  auto mark = [&](Routine *routine) {
    if (routine && !std::exchange(routine->isDevice, true))
      pending.push_back(routine);
  };
  DenseMap<Operation *, SmallVector<Routine *>> namedIn;
  for (Routine &routine : llvm::make_second_range(routines)) {
    if (isKernel(routine.op) || routine.rootHandle || routine.barrier ||
        routine.op->getParentOfType<gpu::GPUModuleOp>())
      mark(&routine);
    if (routine.addressTaker)
      namedIn[getEnclosingRoutine(routine.addressTaker)].push_back(&routine);
  }
  while (!pending.empty()) {
    Routine *routine = pending.pop_back_val();
    for (CallOpInterface call : routine->calls)
      mark(find(getCalleeOp(call)));
    llvm::for_each(namedIn.lookup(routine->op), mark);
  }
}

void DeviceCode::findDeadCode() {
  // Without a kernel this is a library, whose functions are yet to be called.
  if (llvm::none_of(llvm::make_first_range(routines), isKernel))
    return;
  SmallVector<Routine *> pending;
  for (Routine &routine : llvm::make_second_range(routines)) {
    routine.isDead = isInternal(routine);
    if (!routine.isDead)
      pending.push_back(&routine);
  }
  while (!pending.empty())
    for (CallOpInterface call : pending.pop_back_val()->calls)
      if (Routine *callee = find(getCalleeOp(call));
          callee && std::exchange(callee->isDead, false))
        pending.push_back(callee);
  for (Routine &routine : llvm::make_second_range(routines))
    llvm::erase_if(routine.callers, [&](CallOpInterface call) {
      return getRoutineOf(call->getBlock())->isDead;
    });
}

void DeviceCode::inferBlocks() {
  // A function starts with the block of its first caller, and loses it when a
  // second one disagrees. So each is pushed twice at most.
  DenseSet<Routine *> reached;
  SmallVector<Routine *> pending;
  for (Routine &routine : llvm::make_second_range(routines))
    if (!routine.hasKnownCallers() && !routine.isDead)
      pending.push_back(&routine);
  while (!pending.empty()) {
    Routine *caller = pending.pop_back_val();
    for (CallOpInterface call : caller->calls) {
      Routine *callee = find(getCalleeOp(call));
      if (!callee || !callee->hasKnownCallers())
        continue;
      if (reached.insert(callee).second)
        callee->block = caller->block;
      else if (callee->block && callee->block != caller->block)
        callee->block = std::nullopt;
      else
        continue;
      pending.push_back(callee);
    }
  }
}
