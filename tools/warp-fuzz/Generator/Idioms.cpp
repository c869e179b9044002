//===- Idioms.cpp - Shapes that selection rewrites, and near misses -------===//
//
// Random statements seldom line up into what an optimisation looks for. The
// emulated runs compare each rewrite of these with the direct run.
//
//===----------------------------------------------------------------------===//

#include "Generator.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::warp;
using namespace mlir::warp::fuzz;

static bool isFloat(StringRef type) { return type.starts_with("f"); }

//===----------------------------------------------------------------------===//
// Payloads
//===----------------------------------------------------------------------===//

Combining Generator::chooseCombining() {
  static constexpr Combining onIntegers[] = {
      {"add", "addi"},    {"add", "addi"},    {"add", "addi"},
      {"mul", "muli"},    {"and", "andi"},    {"or", "ori"},
      {"xor", "xori"},    {"minsi", "minsi"}, {"maxsi", "maxsi"},
      {"minui", "minui"}, {"maxui", "maxui"}};
  static constexpr Combining onFloats[] = {
      {"add", "addf"},          {"add", "addf"},
      {"minimumf", "minimumf"}, {"maximumf", "maximumf"},
      {"minnumf", "minnumf"},   {"maxnumf", "maxnumf"}};
  StringRef type = random.oneOf(
      {"i32", "i32", "i32", "i64", "i64", "f32", "f32", "f32", "i16", "f64"});
  Combining combining =
      isFloat(type) ? random.pick(onFloats) : random.pick(onIntegers);
  combining.type = type;
  return combining;
}

/// An op whose result later statements do not see, as they take only integers.
Term Generator::hidden(StringRef type, StringRef format, Terms terms) {
  Term result = op(type, format, terms);
  scope.values.pop_back();
  return result;
}

/// A value with all its bits in use, whose float sums depend on their order.
Term Generator::payload(StringRef type, bool mayBeSpecial) {
  Term source = cast(laneValue(), isFloat(type) ? "i32" : type);
  if (!isFloat(type))
    return binary("muli", source,
                  constant(static_cast<int64_t>(random.next() | 1), type));
  auto real = [&](StringRef text) {
    return leaf(type, ("arith.constant " + text + " : " + type).str(), true);
  };
  Term value =
      hidden(type, "arith.mulf $0, $1 : #0",
             {hidden(type, "arith.sitofp $0 : i32 to $1", {source, type}),
              real(random.oneOf({"0.1", "1.7", "1000.3"}))});
  if (!mayBeSpecial || random.percent(50))
    return value;
  StringRef nan = type == "f32" ? "0x7FC00000" : "0x7FF8000000000000";
  StringRef infinity = type == "f32" ? "0x7F800000" : "0x7FF0000000000000";
  return hidden(type, "arith.select $0, $1, $2 : #1",
                {predicate(laneValue()),
                 real(random.oneOf<StringRef>({"-0.0", nan, infinity})),
                 value});
}

/// An `i32` that depends on each bit of `value`, but for a NaN's payload.
Term Generator::digest(const Term &value) {
  Term bits = value;
  if (isFloat(value.type)) {
    std::string type = "i" + value.type.substr(1);
    bits = hidden(type, "arith.select $0, $1, $2 : #1",
                  {hidden("i1", "arith.cmpf uno, $0, $0 : #0", {value}),
                   constant(-1, type),
                   hidden(type, "arith.bitcast $0 : #0 to $1", {value, type})});
  }
  if (bits.type == "i64")
    bits = binary("addi", bits, binary("shrui", bits, constant(32, "i64")));
  return cast(bits, "i32");
}

//===----------------------------------------------------------------------===//
// Totals
//===----------------------------------------------------------------------===//

/// Reductions that are independent of each other, or one of a vector.
SmallVector<Term> Generator::reductionRun(const Handle &handle) {
  Combining how = chooseCombining();
  unsigned count = random.oneOf({1, 1, 2, 2, 2, 3, 4, 4, 5, 6, 7, 8, 8});
  SmallVector<Term> values;
  for (unsigned left = count; left > 0; --left)
    values.push_back(payload(how.type, how.kind != "add"));
  auto reduce = [&](const Term &value) {
    return hidden(value.type, "warp.reduce $0 $1, $2 : #1, #2",
                  {how.kind, handle, value});
  };

  if (random.percent(25)) {
    Term totals = reduce(hidden(
        ("vector<" + Twine(count) + "x" + how.type + ">").str(),
        "vector.from_elements $0 : vector<$1x$2>",
        {llvm::join(llvm::map_range(values, std::mem_fn(&Term::text)), ", "),
         count, how.type}));
    for (auto [index, value] : llvm::enumerate(values))
      value = hidden(how.type, "vector.extract $0[$1] : $2 from #0",
                     {totals, index, how.type});
    return values;
  }
  for (auto [index, value] : llvm::enumerate(values)) {
    // Now and then one does depend on the total before it.
    if (index && random.percent(6))
      value = hidden(
          how.type, "arith.$0 $1, $2 : #1",
          {isFloat(how.type) ? "subf" : "subi", value, values[index - 1]});
    value = reduce(value);
  }
  return values;
}

/// A reduction written with shuffles, or nearly one.
Term Generator::ladder(const Handle &handle, StringRef mode) {
  unsigned size = handle.shape.tile ? handle.shape.tile : handle.shape.width;
  if (!size || random.percent(10))
    size = random.oneOf({4, 16, 32, 32, 64});
  SmallVector<unsigned> offsets;
  for (unsigned offset = 1; offset < size; offset *= 2)
    offsets.push_back(offset);
  if (random.percent(mode == "down" ? 75 : 50))
    std::reverse(offsets.begin(), offsets.end());
  if (offsets.size() > 1 && random.percent(25)) {
    unsigned *step = &offsets[random.below(offsets.size())];
    if (random.percent(60))
      offsets.erase(step);
    else
      *step = random.pick(offsets);
  }

  // `arith.minnumf` may give either zero, so a rewrite may too.
  Combining how = chooseCombining();
  Term total = payload(how.type, how.kind.ends_with("imumf"));
  std::string guard;
  if (!handle.shape.hasEveryPosition() || random.percent(5))
    guard = "or " + payload(how.type, false).text;
  for (unsigned offset : offsets) {
    std::array<Term, 2> pair = {
        total, hidden(how.type, "warp.shuffle $0 $1, $2, $3 $4 : #1, #2",
                      {mode, handle, total, constant(offset), guard})};
    if (random.percent(5))
      record(digest(random.pick(pair)));
    if (random.percent(30))
      std::swap(pair[0], pair[1]);
    bool isOdd = !isFloat(how.type) && random.percent(2);
    total = hidden(how.type, "arith.$0 $1, $2 : #1",
                   {isOdd ? "subi" : how.opName, pair[0], pair[1]});
  }
  return total;
}

void Generator::recordAll(ArrayRef<Term> totals) {
  Term sum = digest(totals.front());
  // Totals that change places must change the result.
  for (const Term &total : totals.drop_front()) {
    Term scaled = binary("muli", sum, constant(31));
    sum = binary("addi", scaled, digest(total));
  }
  record(sum);
}

/// Uses `totals` in the first lane alone, or in lanes that only look like it.
void Generator::recordInFirstLane(const Handle &handle, ArrayRef<Term> totals) {
  auto body = [&] { nested(Reach::Lane, [&] { recordAll(totals); }); };
  HandleType shape = handle.shape;
  if (random.percent(30) &&
      (!shape.bits || (shape.bits & 1 && shape.bits != 1))) {
    std::array<Handle, 2> halves = {
        nameHandle({shape.bits & 1, shape.width}),
        nameHandle({shape.bits & ~uint64_t(1), shape.width})};
    line("$0, $1 = warp.diverge $2 by lane0 : #2",
         {halves[0], halves[1], handle});
    line("warp.on $0 : #0 {", {halves[random.percent(10)]});
    body();
    line("}\nwarp.merge $0, $1 : #0, #1", {halves[0], halves[1]});
    return;
  }

  Term isFirst;
  if (random.percent(45)) {
    isFirst = op("i1", "warp.elect $0 : #0", {handle});
  } else {
    Term position = random.percent(30)
                        ? op("i32", "warp.rank $0 : #0", {handle})
                        : leaf("index",
                               random.oneOf({"gpu.lane_id", "gpu.lane_id",
                                             "gpu.thread_id x"}),
                               false);
    isFirst = op("i1", "arith.cmpi $0, $1, $2 : #1",
                 {random.percent(90) ? "eq" : "ule", position,
                  constant(random.percent(12), position.type)});
  }
  line(random.percent(92) ? "scf.if $0 {" : "scf.if $0 {\n} else {", {isFirst});
  body();
  line("}");
}

//===----------------------------------------------------------------------===//
// Sibling regions
//===----------------------------------------------------------------------===//

/// A small body for `half`. If `small` is given, it is below 16 in that half
/// alone, so what is done with it would fault in the other.
Term Generator::siblingBody(const Handle &half, Combining how,
                            const Term &value, const std::optional<Term> &small,
                            Body style) {
  Term any = anyValue();
  switch (style) {
  case Body::Combines:
    // Chips bracket a scan of floats as they like.
    if (random.percent(50) || (isFloat(how.type) && how.kind == "add"))
      return digest(hidden(how.type, "warp.reduce $0 $1, $2 : #1, #2",
                           {how.kind, half, value}));
    return digest(hidden(
        how.type, "warp.scan $0 $1 $2, $3 : #2, #3",
        {random.oneOf({"inclusive", "exclusive"}), how.kind, half, value}));
  case Body::Stores: {
    Term stored = cast(any, "i32");
    std::string element =
        "%out[" + spellOwnElement() + "] : " + getResultsType();
    Term old = hidden("i32", "memref.load $0", {element});
    line("memref.store $0, $1", {binary("addi", old, stored), element});
    return stored;
  }
  case Body::MayFault: {
    if (!small)
      break;
    if (random.percent(40))
      return op("i32", "memref.load %table[$0] : memref<16xi32>",
                {cast(*small, "index")});
    Term divisor = binary("subi", constant(16), masked(*small, 16));
    Term dividend = cast(any, "i32");
    return binary(random.oneOf({"divui", "remui", "divsi", "remsi"}), dividend,
                  divisor);
  }
  case Body::Computes:
    break;
  }
  Term result = cast(any, "i32");
  for (unsigned left = 1 + random.below(3); left > 0; --left) {
    Term other = anyValue("i32");
    result =
        binary(random.oneOf({"addi", "muli", "xori", "maxsi"}), result, other);
  }
  return result;
}

/// A split, a region on each half, and the merge, with nothing in between.
Term Generator::siblings(const Handle &handle) {
  Combining how = chooseCombining();
  Term value = payload(how.type, how.kind != "add");
  HandleType shape = handle.shape;
  std::array<HandleType, 2> types;
  types.fill(HandleType::dynamic(shape.width));
  std::optional<LaneSet> set;
  if (random.percent(50))
    set = splittingSet(shape);

  std::string by;
  std::optional<Term> small;
  if (set) {
    by = "by " + set->str();
    if (shape.bits) {
      types[0].bits = shape.bits & set->getBits();
      types[1].bits = shape.bits & ~set->getBits();
    }
    if (set->str() == "even")
      small = binary(
          "shli", masked(cast(leaf("index", "gpu.lane_id", false), "i32"), 1),
          constant(4));
  } else {
    Term source = cast(laneValue(), "i32");
    small = masked(binary("muli", source, constant(13)), 31);
    by = "if " +
         op("i1", "arith.cmpi ult, $0, $1 : i32", {*small, constant(16)}).text;
  }

  std::array<Handle, 2> halves = {nameHandle(types[0]), nameHandle(types[1])};
  std::array<Term, 2> results = {name("i32"), name("i32")};
  line("$0, $1 = warp.diverge $2 $3 : #2", {halves[0], halves[1], handle, by});
  Body style = random.oneOf({Body::Combines, Body::Combines, Body::Combines,
                             Body::Stores, Body::MayFault, Body::MayFault,
                             Body::Computes, Body::Computes});
  unsigned first = random.below(2);
  for (unsigned side : {first, 1 - first}) {
    line("$0 = warp.on $1 : #1 -> i32 {", {results[side], halves[side]});
    nested(Reach::Group, [&] {
      line("warp.yield $0 : i32\n}",
           {siblingBody(halves[side], how, value, side ? std::nullopt : small,
                        random.percent(80) ? style : Body::Computes)});
    });
  }
  Term merged = name("i32");
  line("$0, $1 = warp.merge $2($3), $4($5) : #2, #4 -> i32",
       {nameHandle(shape), merged, halves[0], results[0], halves[1],
        results[1]});
  return merged;
}

void Generator::idiom() {
  Handle handle = executing();
  unsigned choice = random.below(100);
  if (choice < 35) {
    Term merged = siblings(handle);
    scope.values.push_back(merged);
    record(merged);
    return;
  }
  if (random.percent(25))
    handle = tileView(handle).value_or(handle);
  bool isDown = choice >= 88;
  SmallVector<Term> totals;
  if (choice < 70)
    totals = reductionRun(handle);
  else
    totals = {ladder(handle, isDown ? "down" : "xor")};
  // Later statements see none of this, so that the totals have no other use.
  nested(scope.reach, [&] {
    if (!random.percent(isDown ? 90 : 35))
      return recordAll(totals);
    recordInFirstLane(handle, totals);
    if (random.percent(10))
      recordAll(random.pick(totals));
  });
}
