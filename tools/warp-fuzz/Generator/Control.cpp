//===- Control.cpp - Statements, branches and loops -----------------------===//

#include "Generator.h"

using namespace mlir;
using namespace mlir::warp;
using namespace mlir::warp::fuzz;

static constexpr unsigned maxDepth = 4;

/// Whether to write an op that waits here; now and then against the guess.
bool Generator::mayWait(Reach needed) {
  return !scope.handles.empty() &&
         (scope.reach >= needed || random.percent(35));
}

void Generator::statement() {
  maybeSlip();
  --budget;
  if (random.percent(12) && mayWait(Reach::Group))
    return idiom();
  std::optional<Term> result;
  unsigned choice = random.below(100);
  if (choice >= 52 && (budget <= 0 || scope.depth >= maxDepth))
    choice = random.below(52);

  if (choice < 17 && mayWait(Reach::Group))
    result = collective(executing());
  else if (choice < 25 && mayWait(Reach::Group))
    view();
  else if (choice < 30 && mayWait(Reach::Block))
    result = blockWide();
  else if (choice < 42)
    result = highBits();
  else if (choice < 49)
    result = arithmetic();
  else if (choice < 52)
    result = memoryValue();
  else if (choice < 67 && mayWait(Reach::Group))
    result = split();
  else if (choice < 77)
    result = ifElse();
  else if (choice < 84)
    result = forLoop();
  else if (choice < 88)
    result = whileLoop();
  else if (choice < 90)
    result = indexSwitch();
  else if (choice < 91)
    result = affineLoop();
  else if (choice < 94)
    result = branches();
  else
    result = call();
  if (!result)
    return;
  scope.values.push_back(*result);
  if (random.percent(50))
    record(*result);
}

Term Generator::statements() {
  while (budget > 0) {
    statement();
    if (random.percent(60))
      break;
  }
  if (scope.reach != Reach::Lane && !scope.handles.empty() &&
      random.percent(40))
    return cast(collective(executing()), "i32");
  return cast(random.percent(70) ? anyValue() : commonValue(), "i32");
}

void Generator::yieldFrom(Reach reach, StringRef terminator) {
  nested(reach, [&] { line("$0 $1 : i32", {terminator, statements()}); });
}

//===----------------------------------------------------------------------===//
// Structured control flow
//===----------------------------------------------------------------------===//

Term Generator::ifElse() {
  Selector taken = condition();
  Term result = name("i32");
  line("$0 = scf.if $1 -> i32 {", {result, taken.value});
  yieldFrom(taken.reach);
  line("} else {");
  nested(taken.reach, [&] {
    line("scf.yield $0 : i32\n}",
         {random.percent(40) ? statements() : cast(commonValue(), "i32")});
  });
  return result;
}

Term Generator::indexSwitch() {
  Selector chosen = selector();
  Term result = name("i32");
  line("$0 = scf.index_switch $1 -> i32",
       {result, cast(chosen.value, "index")});
  for (unsigned number : llvm::seq(1 + random.below(2))) {
    line("case $0 {", {number});
    yieldFrom(chosen.reach);
    line("}");
  }
  line("default {");
  yieldFrom(chosen.reach);
  line("}");
  return result;
}

Term Generator::loopStart() {
  if (random.percent(35))
    return cast(position(chooseUnit()), "i32");
  return cast(random.percent(70) ? commonValue() : anyValue(), "i32");
}

/// Writes a loop's statements, and returns the next value of `carried`.
Term Generator::loopBody(const Term &carried) {
  scope.values.push_back(carried);
  if (random.percent(35)) {
    // A counter, of which the body reads the high bits.
    scope.values.push_back(divide(carried, chooseUnit()));
    record(statements());
    return binary("addi", carried, alignedValue(chooseUnit(), "i32"));
  }
  Term next = statements();
  return random.percent(50) ? binary("addi", next, carried) : next;
}

Term Generator::forLoop() {
  StringRef type = random.oneOf({"index", "index", "i32"});
  Term lower = constant(0, type);
  Term upper = constant(1 + random.below(3), type);
  Term step = constant(1, type);
  Reach reach = Reach::Block;
  if (random.percent(35)) {
    // A strided loop, whose bounds are below four strides.
    int64_t unit = random.oneOf({8, 16, 32, 64, 64});
    lower = masked(cast(position(unit), type), 2 * unit - 1);
    upper = masked(cast(commonValue(), type), 3);
    upper = binary("muli", upper, constant(unit - random.percent(15), type));
    step = constant(unit + (random.percent(20) ? unit / 2 : 0), type);
    reach = random.oneOf({Reach::Group, Reach::Lane});
  } else if (random.percent(65)) {
    Selector trips = selector();
    Term bound = masked(cast(trips.value, type), 3);
    (random.percent(80) ? upper : lower) = bound;
    reach = trips.reach;
  }

  Term initial = loopStart();
  Term result = name("i32");
  Term counter = name(type, lower.isCommon);
  Term carried = name("i32");
  line("$0 = scf.for $1$2 = $3 to $4 step $5 iter_args($6 = $7) -> i32 : #2 {",
       {result, random.percent(10) ? "unsigned " : "", counter, lower, upper,
        step, carried, initial});
  nested(reach, [&] {
    scope.values.push_back(counter);
    line("scf.yield $0 : i32\n}", {loopBody(carried)});
  });
  return result;
}

Term Generator::whileLoop() {
  Term initial = loopStart();
  Term trips = name("i32");
  Term result = name("i32");
  Term count = name("i32", true);
  Term carried = name("i32");
  line("$0, $1 = scf.while ($2 = $3, $4 = $5) : (i32, i32) -> (i32, i32) {",
       {trips, result, count, constant(0), carried, initial});
  Reach reach = Reach::Block;
  nested(Reach::Group, [&] {
    scope.values.insert(scope.values.end(), {count, carried});
    Term passed = random.percent(30) ? loopBody(carried) : carried;
    Selector more = condition();
    reach = more.reach;
    Term early = op("i1", "arith.cmpi ult, $0, $1 : i32", {count, constant(3)});
    line("scf.condition($0) $1, $2 : i32, i32\n} do {",
         {binary("andi", early, more.value), count, passed});
  });
  nested(reach, [&] {
    Term done = name("i32", true);
    Term passed = name("i32");
    line("^bb0($0: i32, $1: i32):", {done, passed});
    scope.values.push_back(done);
    line("scf.yield $1, $0 : i32, i32\n}",
         {loopBody(passed), binary("addi", done, constant(1))});
  });
  scope.values.push_back(trips);
  return result;
}

Term Generator::affineLoop() {
  Term result = name("i32");
  Term counter = name("index", true);
  Term carried = name("i32");
  line("$0 = affine.for $1 = 0 to $2 iter_args($3 = $4) -> i32 {",
       {result, counter, random.below(4), carried, anyValue("i32")});
  nested(Reach::Block, [&] {
    scope.values.insert(scope.values.end(), {carried, counter});
    line("affine.yield $0 : i32\n}", {statements()});
  });
  return result;
}

//===----------------------------------------------------------------------===//
// Branches between blocks
//===----------------------------------------------------------------------===//

Term Generator::branches() {
  auto write = [&] {
    auto shape =
        random.oneOf({&Generator::branchDiamond, &Generator::branchExits,
                      &Generator::branchLoop, &Generator::branchCountedLoop});
    return (this->*shape)();
  };
  if (scope.depth == 0) {
    if (routine.isKernel && random.percent(25))
      earlyReturn();
    return write();
  }
  Term result = name("i32");
  line("$0 = scf.execute_region -> i32 {", {result});
  nested(Reach::Block, [&] { line("scf.yield $0 : i32\n}", {write()}); });
  return result;
}

Term Generator::branchDiamond() {
  Selector taken = condition();
  unsigned label = nextName++;
  line("cf.cond_br $0, ^then$1, ^else$1", {taken.value, label});
  for (StringRef side : {"then", "else"})
    nested(taken.reach, [&] {
      line("^$0$1:", {side, label});
      line("cf.br ^join$0($1 : i32)", {label, statements()});
    });
  Term result = name("i32");
  line("^join$0($1: i32):", {label, result});
  return result;
}

Term Generator::branchLoop() {
  unsigned label = nextName++;
  Term count = name("i32", true);
  Term carried = name("i32");
  line("cf.br ^loop$0($1, $2 : i32, i32)\n^loop$0($3: i32, $4: i32):",
       {label, constant(0), loopStart(), count, carried});
  Term result;
  nested(Reach::Group, [&] {
    scope.values.push_back(count);
    result = loopBody(carried);
    Term early = op("i1", "arith.cmpi ult, $0, $1 : i32", {count, constant(2)});
    line("cf.cond_br $0, ^loop$1($2, $3 : i32, i32), ^exit$1\n^exit$1:",
         {binary("andi", early, condition().value), label,
          binary("addi", count, constant(1)), result});
  });
  // This value leaves the loop without a block argument.
  return result;
}

/// A loop that tests its counter first, as a C compiler writes `for`.
Term Generator::branchCountedLoop() {
  int64_t unit = random.oneOf({8, 16, 32, 64, 64});
  Term start = masked(cast(position(unit), "i32"), 2 * unit - 1);
  Term strides = masked(cast(commonValue(), "i32"), 3);
  Term end = binary("muli", strides, constant(unit - random.percent(15)));
  Term step = constant(unit + (random.percent(20) ? unit / 2 : 0));
  unsigned label = nextName++;
  Term counter = name("i32");
  line("cf.br ^head$0($1 : i32)\n^head$0($2: i32):", {label, start, counter});
  scope.values.push_back(counter);
  bool isNegated = random.percent(50);
  line(isNegated ? "cf.cond_br $0, ^exit$1, ^body$1\n^body$1:"
                 : "cf.cond_br $0, ^body$1, ^exit$1\n^body$1:",
       {op("i1", "arith.cmpi $0, $1, $2 : i32",
           {isNegated ? "uge" : "ult", counter, end}),
        label});
  nested(random.oneOf({Reach::Group, Reach::Lane}), [&] {
    record(statements());
    if (random.percent(30))
      line("cf.cond_br $0, ^exit$1, ^latch$1\n^latch$1:",
           {condition().value, label});
    line("cf.br ^head$0($1 : i32)\n^exit$0:",
         {label, binary("addi", counter, step)});
  });
  return counter;
}

/// A run of branches to one end, each of which skips all that follows it.
Term Generator::branchExits() {
  unsigned label = nextName++;
  nested(Reach::Block, [&] {
    for (unsigned exit : llvm::seq(1 + random.below(3))) {
      Term value = anyValue("i32");
      Selector leaves = condition();
      line("cf.cond_br $0, ^end$1($2 : i32), ^past$1_$3\n^past$1_$3:",
           {leaves.value, label, value, exit});
      scope.reach = std::min(scope.reach, leaves.reach);
    }
    line("cf.br ^end$0($1 : i32)", {label, statements()});
  });
  Term result = name("i32");
  line("^end$0($1: i32):", {label, result});
  return result;
}

void Generator::earlyReturn() {
  Selector leaves = condition();
  line("cf.cond_br $0, ^leave$1, ^stay$1\n^leave$1:\n$2\n^stay$1:",
       {leaves.value, nextName++, isLaunch ? "gpu.terminator" : "gpu.return"});
  scope.reach = std::min(scope.reach, leaves.reach);
}
