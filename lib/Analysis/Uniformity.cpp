//===- Uniformity.cpp - The solver of the uniformity analysis -------------===//
//
// Each value that a question reaches starts as uniform over the block and is
// lowered until nothing changes. Reading a value subscribes the reader to it,
// so the rules for ops need not say what they depend on.
//
//===----------------------------------------------------------------------===//

#include "warp/Analysis/Uniformity.h"

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::warp;

/// A fact with more keys falls back to its plain level.
static constexpr unsigned maxKeys = 16;
/// A value with more inputs is not computed again for each one that changes.
static constexpr unsigned maxEagerInputs = 16;
/// An explanation goes back over at most this many values.
static constexpr unsigned maxTracedValues = 256;

Scope Scope::tiles(unsigned size) {
  static const auto bySize = [] {
    std::array<HandleInfo, llvm::ConstantLog2<maxWarpWidth>() + 1> infos;
    for (auto [exponent, info] : llvm::enumerate(infos))
      info.tileSize = 1U << exponent;
    return infos;
  }();
  return {&bySize[llvm::Log2_32(size)]};
}

static Promise readPromise(Attribute attribute) {
  if (!attribute)
    return Promise::None;
  return isa<UnitAttr>(attribute) ? Promise::Handle : Promise::Block;
}

Promise warp::getArgumentPromise(Operation *op, unsigned index) {
  auto function = dyn_cast_if_present<FunctionOpInterface>(op);
  if (!function || index >= function.getNumArguments())
    return Promise::None;
  return readPromise(function.getArgAttr(index, WarpDialect::uniformAttrName));
}

Promise warp::getResultPromise(Operation *op, unsigned index) {
  auto function = dyn_cast_if_present<FunctionOpInterface>(op);
  if (!function || index >= function.getNumResults())
    return Promise::None;
  return readPromise(
      function.getResultAttr(index, WarpDialect::uniformAttrName));
}

UniformityAnalysis::UniformityAnalysis(const DeviceCode &code,
                                       const HandleAnalysis &handles,
                                       unsigned width)
    : code(code), handles(handles), width(width), threadValues(code, width),
      levels(width) {}

//===----------------------------------------------------------------------===//
// Facts
//===----------------------------------------------------------------------===//

bool UniformityAnalysis::meetInto(Fact &fact, const Fact &other) {
  Level oldBase = fact.base;
  Level oldPlain = fact.plain;
  size_t oldKeys = fact.keys.size();
  fact.base = levels.meet(fact.base, other.base);
  fact.plain = levels.meet(fact.plain, other.plain);
  for (Value key : other.keys)
    if (!llvm::is_contained(fact.keys, key))
      fact.keys.push_back(key);
  if (fact.keys.size() > maxKeys)
    fact.base = fact.plain;
  // Such keys add nothing. Dropping them is also what ends the iteration after
  // an overflow.
  if (fact.base == fact.plain)
    fact.keys.clear();
  return fact.base != oldBase || fact.plain != oldPlain ||
         fact.keys.size() != oldKeys;
}

UniformityAnalysis::Fact UniformityAnalysis::meet(Fact lhs, const Fact &rhs) {
  meetInto(lhs, rhs);
  return lhs;
}

/// Replaces each dropped key with what is known about its value.
UniformityAnalysis::Fact
UniformityAnalysis::withoutKeys(const Fact &fact,
                                function_ref<bool(Value)> isDropped) {
  Fact result(fact.base);
  result.plain = fact.plain;
  llvm::SmallSetVector<Value, 8> keys(llvm::from_range, fact.keys);
  for (unsigned next = 0; next < keys.size(); ++next) {
    if (next > 4 * maxKeys)
      return fact.plain;
    if (!isDropped(keys[next])) {
      result.keys.push_back(keys[next]);
      continue;
    }
    const Fact &inner = read(keys[next]);
    result.base = levels.meet(result.base, inner.base);
    keys.insert_range(inner.keys);
  }
  result.plain = levels.meet(result.plain, result.base);
  return result;
}

bool UniformityAnalysis::holds(const Fact &fact, Scope scope) {
  if (!scope.groups)
    return fact.plain == Level::Block;
  const HandleInfo &groups = *scope.groups;
  if (fact.plain <= Level::Warp)
    return true;
  uint64_t mask = groups.bound.getMask(width);
  auto covers = [&](Level level) {
    return levels.covers(level, mask, groups.tileSize);
  };
  if (covers(fact.plain))
    return true;
  // The lanes of a group agree on its keys, whatever those depend on.
  Fact rest = withoutKeys(fact, [&](Value key) { return !groups.hasKey(key); });
  return covers(rest.base);
}

//===----------------------------------------------------------------------===//
// Solver
//===----------------------------------------------------------------------===//

const UniformityAnalysis::Fact &UniformityAnalysis::read(Value value) {
  auto [state, isNew] = states.insert(value);
  if (isNew) {
    state.value = value;
    state.run = run;
  }
  ++readCount;
  // A reader comes back for an input that is not started, and subscribes then.
  if (!state.isStarted) {
    pending.push_back(&state);
  } else if (reader && state.run == run && state.fact.base != Level::Lane) {
    readers.push_back({reader, state.lastReader});
    state.lastReader = readers.size();
  }
  if (trace)
    trace->push_back(value);
  return state.fact;
}

/// The fact of an operand. A key stands for itself, so that what is computed
/// from a split's condition is uniform over each half.
UniformityAnalysis::Fact UniformityAnalysis::use(Value value) {
  const Routine *routine = code.getRoutineOf(value.getParentBlock());
  // Every thread of a launch captures the same value from the host.
  if (!routine || !routine->isDevice)
    return Level::Block;

  const Fact &fact = read(value);
  bool isArgument = isa<BlockArgument>(value) &&
                    value.getParentBlock() == &routine->getBody().front() &&
                    routine->hasKnownCallers();
  if (!isArgument && !handles.isKey(value))
    return fact;
  Fact keyed;
  keyed.plain = fact.plain;
  keyed.keys.push_back(value);
  return keyed;
}

UniformityAnalysis::Fact UniformityAnalysis::useAll(ValueRange values) {
  Fact fact;
  for (Value value : values)
    meetInto(fact, use(value));
  return fact;
}

void UniformityAnalysis::solve() {
  SmallVector<State *> postponed;
  while (!pending.empty() || !postponed.empty()) {
    if (pending.empty())
      std::swap(pending, postponed);
    State &state = *pending.back();
    if (!state.isPending) {
      pending.pop_back();
      continue;
    }
    state.isStarted = true;
    llvm::SaveAndRestore setReader(reader, &state);
    size_t waiting = pending.size();
    readCount = 0;
    Fact fact = compute(state.value);
    state.isWide = readCount > maxEagerInputs;
    // New inputs go first. Outside loops, each value then changes only once.
    if (pending.size() > waiting)
      continue;
    pending.pop_back();
    state.isPending = false;
    if (!meetInto(state.fact, fact))
      continue;
    // Each reader subscribes again when it is computed.
    for (unsigned link = std::exchange(state.lastReader, 0); link;
         link = readers[link - 1].previous)
      if (State *dependent = readers[link - 1].state;
          !std::exchange(dependent->isPending, true))
        (dependent->isWide ? postponed : pending).push_back(dependent);
  }
  readers.clear();
  ++run;
}

bool UniformityAnalysis::solveAndTest(function_ref<Fact()> computeFact,
                                      Scope scope) {
  // The answer is final once it has met no value that is still unsolved.
  while (true) {
    bool result = holds(computeFact(), scope);
    if (pending.empty())
      return result;
    solve();
  }
}

bool UniformityAnalysis::isUniform(Value value, Scope scope) {
  return solveAndTest([&] { return use(value); }, scope);
}

bool UniformityAnalysis::isUniformBranch(Operation *op, Scope scope) {
  return solveAndTest([&] { return ofBranch(op); }, scope);
}

//===----------------------------------------------------------------------===//
// Explanations
//===----------------------------------------------------------------------===//

/// The call that passes `value` as `argument`, if there is one.
static Operation *findCall(const DeviceCode &code, Value value,
                           Value argument) {
  auto formal = dyn_cast<BlockArgument>(argument);
  const Routine *routine = code.getRoutineOf(argument.getParentBlock());
  if (!formal || formal.getOwner() != &routine->getBody().front())
    return nullptr;
  for (CallOpInterface call : routine->callers)
    if (formal.getArgNumber() < call.getArgOperands().size() &&
        call.getArgOperands()[formal.getArgNumber()] == value)
      return call;
  return nullptr;
}

Origin UniformityAnalysis::traceOrigin(function_ref<Fact()> computeFact,
                                       Scope scope) {
  // An origin differs although none of its inputs does. Loops make cycles, so
  // one path may end without reaching one.
  DenseSet<Value> seen;
  SmallVector<Origin> stack;
  auto pushCulprits = [&](Origin user, function_ref<Fact()> derive) {
    SmallVector<Value> inputs;
    {
      llvm::SaveAndRestore record(trace, &inputs);
      derive();
    }
    bool found = false;
    for (Value input : llvm::reverse(inputs)) {
      if (isHandle(input.getType()) || isUniform(input, scope))
        continue;
      found = true;
      Origin next = user;
      next.value = input;
      if (!user.call && user.value)
        next.call = findCall(code, input, user.value);
      if (auto division = input.getDefiningOp<arith::DivSIOp>())
        if (solveAndTest([&] { return ofRoundedDown(division); }, scope))
          next.signedDivision = division;
      if (seen.insert(input).second)
        stack.push_back(next);
    }
    return found;
  };
  Origin origin;
  pushCulprits(origin, computeFact);
  while (!stack.empty() && seen.size() < maxTracedValues) {
    origin = stack.pop_back_val();
    if (!pushCulprits(origin, [&] { return compute(origin.value); }))
      break;
  }
  return origin;
}

Origin UniformityAnalysis::findOrigin(Value value, Scope scope) {
  Origin origin = traceOrigin([&] { return use(value); }, scope);
  return origin.value ? origin : Origin{value};
}

Origin UniformityAnalysis::findBranchOrigin(Operation *op, Scope scope) {
  return traceOrigin([&] { return ofBranch(op); }, scope);
}
