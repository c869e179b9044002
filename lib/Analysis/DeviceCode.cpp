//===- DeviceCode.cpp - The routines that run on a GPU --------------------===//

#include "warp/Analysis/DeviceCode.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "warp/Dialect/WarpOps.h"

using namespace mlir;
using namespace mlir::warp;

unsigned Routine::getPinnedWidth() const {
  return rootHandle ? warp::getPinnedWidth(rootHandle.getType()) : 0;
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
  static constexpr StringLiteral names[] = {"nvvm.barrier0", "nvvm.barrier",
                                            "rocdl.barrier", "rocdl.s.barrier",
                                            "amdgpu.lds_barrier"};
  return llvm::is_contained(names, op->getName().getStringRef());
}

/// Whether the rules ask nothing of such an op, unless it touches a handle.
static bool isPlain(Operation *op) {
  return llvm::is_contained(
             {"arith", "cf", "index", "math", "memref", "scf", "vector"},
             op->getName().getDialectNamespace()) &&
         op->isRegistered() &&
         !isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(op);
}

static bool touchesHandle(Operation *op) {
  for (Region &region : op->getRegions())
    for (Block &block : region)
      if (llvm::any_of(block.getArgumentTypes(), isHandle))
        return true;
  return llvm::any_of(
             op->getOpOperands(),
             [](OpOperand &use) { return isHandle(use.get().getType()); }) ||
         llvm::any_of(op->getResultTypes(), isHandle);
}

/// The one walk over all ops. `around` is the routine that `op` is in, if any.
void DeviceCode::collect(Operation *op, Routine *around,
                         PlainNames &plainNames) {
  auto [plain, isNew] = plainNames.try_emplace(op->getName());
  if (isNew)
    plain->second = isPlain(op);
  if (!plain->second || touchesHandle(op)) {
    notableOps.push_back(op);
    if (around) {
      around->notableOps.push_back(op);
      around->hasAffineOps |= op->getName().getDialectNamespace() == "affine";
      if (!around->barrier && isBarrier(op))
        around->barrier = op;
      if (auto call = dyn_cast<CallOpInterface>(op))
        around->calls.push_back(call);
    }
    if (op->getNumRegions() && isa<FunctionOpInterface, gpu::LaunchOp>(op))
      around = nullptr;
    if (isa<func::FuncOp, gpu::GPUFuncOp, gpu::LaunchOp>(op) &&
        !op->getRegion(0).empty()) {
      around = routineOfOp[op] = &routines.emplace_back();
      around->op = op;
      around->rootHandle = getRootHandle(op);
      around->block = getKnownBlockShape(op);
      auto symbol = dyn_cast<SymbolOpInterface>(op);
      around->isInternal = symbol && symbol.isPrivate() && !isKernel(op);
    }
  }
  for (Region &region : op->getRegions())
    for (Block &block : region) {
      if (around && &block != &region.front())
        around->hasBranches = true;
      for (Operation &nested : block)
        collect(&nested, around, plainNames);
    }
}

void DeviceCode::findCalls(Routine &routine, SymbolTableCollection &symbols) {
  for (CallOpInterface call : routine.calls) {
    if (isa<Value>(call.getCallableForCallee()))
      continue;
    Operation *named = callees[call] = call.resolveCallableInTable(&symbols);
    if (Routine *callee = find(named))
      callee->callers.push_back(call);
  }
}

DeviceCode::DeviceCode(Operation *root) {
  PlainNames plainNames;
  collect(root, nullptr, plainNames);
  // The callers of a function that is analysed alone are out of sight.
  if (Routine *alone = find(root))
    alone->isInternal = false;

  SymbolTableCollection symbols;
  SmallVector<Routine *> withBarriers;
  for (Routine &routine : routines) {
    findCalls(routine, symbols);
    if (routine.barrier)
      withBarriers.push_back(&routine);
  }
  Addresses addresses = findAddressTakers(symbols);

  // Only a barrier that is certain makes its callers device code: host code
  // calls external functions too.
  spreadBarriers(std::move(withBarriers));
  spreadDeviceCode(addresses);
  SmallVector<Routine *> withUnknownCalls;
  for (Routine &routine : routines)
    for (CallOpInterface call : routine.calls)
      if (!routine.barrier && !getCallee(call)) {
        routine.barrier = call;
        withUnknownCalls.push_back(&routine);
      }
  spreadBarriers(std::move(withUnknownCalls));
  findDeadCode();
  inferBlocks();
}

const Routine *DeviceCode::getRoutineOf(Block *block) const {
  if (block == lastRoutineOfBlock.first)
    return lastRoutineOfBlock.second;
  const Routine *routine = nullptr;
  SmallVector<Block *> inner;
  for (Block *at = block; at;) {
    Operation *owner = at->getParentOp();
    if (!owner || (routine = find(owner)))
      break;
    if (const Routine *const *known = routineOfBlock.find(at)) {
      routine = *known;
      break;
    }
    inner.push_back(at);
    at = isa<FunctionOpInterface>(owner) ? nullptr : owner->getBlock();
  }
  for (Block *at : inner)
    routineOfBlock[at] = routine;
  lastRoutineOfBlock = {block, routine};
  return routine;
}

const Routine *DeviceCode::getCallee(CallOpInterface call) const {
  return find(getCalleeOp(call));
}

bool DeviceCode::mayReachBarrier(Operation *op) const {
  auto call = dyn_cast<CallOpInterface>(op);
  if (!call)
    return isBarrier(op);
  const Routine *callee = getCallee(call);
  return !callee || callee->barrier;
}

DeviceCode::Addresses
DeviceCode::findAddressTakers(SymbolTableCollection &symbols) {
  Addresses addresses;
  if (llvm::all_of(routines,
                   [](const Routine &routine) { return isKernel(routine.op); }))
    return addresses;
  for (Operation *op : notableOps) {
    // These have no inherent attribute that takes an address, and it is slow to
    // gather theirs.
    bool isKnown = isa_and_present<WarpDialect>(op->getDialect()) ||
                   isa<func::FuncOp, func::ReturnOp>(op) || callees.find(op);
    DictionaryAttr attributes =
        isKnown ? op->getRawDictionaryAttrs() : op->getAttrDictionary();
    if (attributes.empty())
      continue;
    attributes.walk<WalkOrder::PreOrder>([&](SymbolRefAttr name) {
      if (Routine *named = find(symbols.lookupNearestSymbolFrom(op, name));
          named && named->op != callees.lookup(op)) {
        named->addressTaker = op;
        named->isInternal = false;
        addresses[getEnclosingRoutine(op)].push_back(named);
      }
      return WalkResult::skip();
    });
  }
  return addresses;
}

void DeviceCode::spreadBarriers(SmallVector<Routine *> pending) {
  while (!pending.empty())
    for (CallOpInterface call : pending.pop_back_val()->callers) {
      Routine *caller = find(getRoutineOf(call->getBlock())->op);
      if (caller->barrier)
        continue;
      caller->barrier = call;
      pending.push_back(caller);
    }
}

void DeviceCode::spreadDeviceCode(const Addresses &addresses) {
  SmallVector<Routine *> pending;
  auto mark = [&](Routine *routine) {
    if (routine && !std::exchange(routine->isDevice, true))
      pending.push_back(routine);
  };
  for (Routine &routine : routines)
    if (isKernel(routine.op) || routine.rootHandle || routine.barrier ||
        routine.op->getParentOfType<gpu::GPUModuleOp>())
      mark(&routine);
  while (!pending.empty()) {
    Routine *routine = pending.pop_back_val();
    for (CallOpInterface call : routine->calls)
      mark(find(getCalleeOp(call)));
    llvm::for_each(addresses.lookup(routine->op), mark);
  }
}

void DeviceCode::findDeadCode() {
  // Without a kernel this is a library, whose functions are yet to be called.
  if (llvm::none_of(routines, [](const Routine &routine) {
        return isKernel(routine.op);
      }))
    return;
  SmallVector<Routine *> pending;
  for (Routine &routine : routines) {
    routine.isDead = routine.isInternal;
    if (!routine.isDead)
      pending.push_back(&routine);
  }
  while (!pending.empty())
    for (CallOpInterface call : pending.pop_back_val()->calls)
      if (Routine *callee = find(getCalleeOp(call));
          callee && std::exchange(callee->isDead, false))
        pending.push_back(callee);
  DenseSet<Operation *> deadCalls;
  for (Routine &routine : routines)
    if (routine.isDead)
      deadCalls.insert_range(routine.calls);
  for (Routine &routine : routines)
    llvm::erase_if(routine.callers,
                   [&](Operation *call) { return deadCalls.contains(call); });
}

void DeviceCode::inferBlocks() {
  // A function starts with the block of its first caller, and loses it when a
  // second one disagrees. So each is pushed twice at most.
  DenseSet<Routine *> reached;
  SmallVector<Routine *> pending;
  for (Routine &routine : routines)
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
