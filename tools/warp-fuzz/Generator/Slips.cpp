//===- Slips.cpp - One deliberate near miss of a rule ---------------------===//
//
// Each slip has a right twin, which differs from it in one op. A slip may well
// turn out right too; the checker decides that as for any program.
//
//===----------------------------------------------------------------------===//

#include "Generator.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::warp;
using namespace mlir::warp::fuzz;

void Generator::maybeSlip() {
  if (!program.slip || hasSlipped || scope.handles.empty() ||
      scope.reach == Reach::Lane || !random.percent(budget > 1 ? 30 : 100))
    return;
  hasSlipped = true;
  Handle handle = executing();
  // What follows must be the same in both twins.
  Random own(random.next(), 0);
  llvm::SaveAndRestore savedRandom(random, own);
  llvm::SaveAndRestore savedScope(scope);
  static constexpr std::pair<Rule, void (Generator::*)(const Handle &)>
      writers[] = {{Rule::Diverge, &Generator::slipDiverge},
                   {Rule::Merge, &Generator::slipMerge},
                   {Rule::Linear, &Generator::slipLinear},
                   {Rule::Executing, &Generator::slipExecuting},
                   {Rule::Uniform, &Generator::slipUniform},
                   {Rule::Source, &Generator::slipSource},
                   {Rule::Defined, &Generator::slipDefined},
                   {Rule::Width, &Generator::slipWidth}};
  for (auto [rule, write] : writers)
    if (rule == program.slip)
      (this->*write)(handle);
}

std::array<Handle, 2> Generator::splitOnData(const Handle &handle) {
  HandleType type = HandleType::dynamic(handle.shape.width);
  std::array<Handle, 2> halves = {nameHandle(type), nameHandle(type)};
  line("$0, $1 = warp.diverge $2 if $3 : #2",
       {halves[0], halves[1], handle, predicate(load(threadId()))});
  return halves;
}

Handle Generator::merge(const Handle &lhs, const Handle &rhs, HandleType type) {
  return handleOp(type, "warp.merge $0, $1 : #0, #1", {lhs, rhs});
}

/// Runs a reduction over `used` on the lanes of `half`.
Term Generator::reduceOn(const Handle &half, const Handle &used) {
  Term result = name("i32");
  line("$0 = warp.on $1 : #1 -> i32 {", {result, half});
  nested(Reach::Group, [&] {
    Term total = op("i32", "warp.reduce add $0, $1 : #0, i32",
                    {used, cast(threadId(), "i32")});
    record(total);
    line("warp.yield $0 : i32\n}", {total});
  });
  return result;
}

void Generator::slipDiverge(const Handle &handle) {
  if (handle.shape.isAll() && random.percent(40)) {
    // A split by both a set and a condition has halves that belie their types.
    HandleType shape = handle.shape;
    Handle even = nameHandle({shape.bits & 0x5555555555555555, shape.width});
    Handle odd = nameHandle({shape.bits & 0xAAAAAAAAAAAAAAAA, shape.width});
    Term taken = predicate(load(threadId()));
    line(isSlipping() ? "$0, $1 = \"warp.diverge\"($2, $3) <{by = "
                        "#warp.set<even>}> : (#2, i1) -> (#0, #1)"
                      : "$0, $1 = warp.diverge $2 by even : #2",
         {even, odd, handle, taken});
    line("warp.on $0 : #0 {", {even});
    nested(Reach::Group, [&] {
      record(op("i32", "warp.shuffle xor $0, $1, $2 within : #0, i32",
                {even, anyValue("i32"), constant(2)}));
    });
    line("}");
    merge(even, odd, shape);
    return;
  }
  Handle name = executing();
  auto [inside, outside] = splitOnData(handle);
  if (!isSlipping())
    merge(inside, outside, handle.shape);
  record(collective(name));
  if (isSlipping())
    merge(inside, outside, handle.shape);
}

void Generator::slipMerge(const Handle &handle) {
  auto [first, rest] = splitOnData(handle);
  auto [second, third] = splitOnData(rest);
  Handle wrong = random.oneOf({first, first, rest, second});
  Handle joined = merge(isSlipping() ? wrong : third, second, rest.shape);
  reduceOn(joined, joined);
  merge(isSlipping() && wrong.text == first.text ? third : first, joined,
        handle.shape);
}

void Generator::slipLinear(const Handle &handle) {
  if (random.percent(35)) {
    auto [inside, outside] = splitOnData(handle);
    reduceOn(inside, inside);
    if (!isSlipping())
      merge(inside, outside, handle.shape);
    return;
  }
  Handle groups = groupView(handle);
  Handle whole = eraseView(handle, groups.shape);
  Term taken = predicate(load(threadId()));
  StringRef choice = random.oneOf(
      {"arith.select $0, $1, $2 : #1",
       "scf.if $0 -> #1 {\nscf.yield $1 : #1\n} else {\nscf.yield $2 : #1\n}"});
  Handle chosen = isSlipping()
                      ? handleOp(groups.shape, choice, {taken, groups, whole})
                      : groups;
  record(groupValue(chosen));
}

void Generator::slipExecuting(const Handle &handle) {
  if (!scope.staleHandles.empty() && random.percent(75)) {
    Handle stale = random.pick(scope.staleHandles);
    Handle used = isSlipping() ? stale : handle;
    if (random.percent(30))
      reduceOn(used, used);
    else
      record(op(
          "i32", "warp.$0 $1, $2 : #1, i32",
          {random.oneOf({"broadcast", "reduce add"}), used, anyValue("i32")}));
    return;
  }
  auto [inside, outside] = splitOnData(handle);
  Handle wrong = random.oneOf({outside, handle, executing()});
  reduceOn(inside, isSlipping() ? wrong : inside);
  merge(inside, outside, handle.shape);
}

void Generator::slipUniform(const Handle &handle) {
  Term common = predicate(commonValue());
  Term varying = predicate(random.percent(50) ? highBits() : laneValue());
  if (random.percent(20)) {
    helperText +=
        "func.func @trusting(%p: i1 {warp.uniform = \"block\"}) {\nreturn\n}\n";
    line("func.call @trusting($0) : (i1) -> ()",
         {isSlipping() ? varying : common});
    return;
  }
  line("scf.if $0 {", {isSlipping() ? varying : common});
  nested(Reach::Group, [&] {
    if (scope.depth == 1 && random.percent(30))
      line("gpu.barrier");
    else
      record(collective(handle));
  });
  line("}");
}

void Generator::slipSource(const Handle &handle) {
  Half half{handle, {}, {}, std::nullopt};
  std::array<Half, 2> halves = diverge(half, handle);
  const Handle &inside = halves[0].handle;
  line("warp.on $0 : #0 {", {inside});
  nested(Reach::Group, [&] {
    Term value = anyValue("i32");
    StringRef wrong = random.percent(85) ? "within" : "";
    record(op("i32", "warp.shuffle $0 $1, $2, $3 $4 : #1, i32",
              {random.oneOf({"xor", "xor", "up", "down", "idx", "rotate"}),
               inside, value, constant(random.oneOf({0, 1, 2, 4, 16, 32})),
               isSlipping() ? wrong.str() : "or " + value.text}));
  });
  line("}");
  merge(inside, halves[1].handle, handle.shape);
}

void Generator::slipDefined(const Handle &handle) {
  Term whole = anyValue("i32");
  if (!scope.partialValues.empty() && random.percent(70)) {
    Term partial = random.pick(scope.partialValues);
    record(isSlipping() ? partial : whole);
    return;
  }
  auto [inside, outside] = splitOnData(handle);
  Term partial = reduceOn(inside, inside);
  if (random.percent(30))
    partial = op("i32", "warp.rank $0 : #0", {inside});
  Term merged = name("i32");
  line("$0, $1 = warp.merge $2($3), $4($5) : #2, #4 -> i32",
       {nameHandle(handle.shape), merged, inside, partial, outside,
        isSlipping() ? partial : whole});
  record(merged);
}

void Generator::slipWidth(const Handle &handle) {
  unsigned wrong =
      routine.pinnedWidth ? 96 - routine.pinnedWidth : random.oneOf({32U, 64U});
  Handle portable = eraseView(handle, HandleType::dynamic(0));
  record(groupValue(eraseView(
      portable,
      HandleType::dynamic(isSlipping() ? wrong : routine.pinnedWidth))));
}
