//===- Splits.cpp - Splits, regions on halves, and merges -----------------===//

#include "Generator.h"

using namespace mlir;
using namespace mlir::warp;
using namespace mlir::warp::fuzz;

/// A set to split `type` by, if the one drawn leaves neither half empty.
std::optional<LaneSet> Generator::splittingSet(HandleType type) {
  unsigned width = type.bits ? type.width : routine.pinnedWidth;
  uint64_t bits = random.oneOf<uint64_t>(
      {0x5555555555555555, 0xAAAAAAAAAAAAAAAA, 0xFFFFFFFF, 0xFFFFFFFF00000000,
       1, ~uint64_t(1), 0x55555555, 0xAAAAAAAAFFFFFFFF});
  if (width && random.percent(50))
    bits = lowLanes(width) &
           random.oneOf<uint64_t>({0xFF, 0x0F0F0F0F0F0F0F0F, 0x3333333333333333,
                                   0xFFFF0000FFFF, 0xFFFF00, random.next()});
  else if (width)
    bits = LaneSet(bits, 0).getMask(width);
  uint64_t lanes = type.bits ? type.bits : LaneSet::all(width).getBits();
  if (!(lanes & bits) || !(lanes & ~bits))
    return std::nullopt;
  return LaneSet(bits, width);
}

/// The true type of the `inside` or outside half of `handle` by `set`.
static std::optional<HandleType> findTruth(const Handle &handle, LaneSet set,
                                           bool inside) {
  std::optional<HandleType> whole = handle.truth;
  if (!whole || !whole->bits || whole->width != set.getWidth())
    return std::nullopt;
  whole->bits &= inside ? set.getBits() : ~set.getBits();
  return whole->bits ? whole : std::nullopt;
}

std::array<Half, 2> Generator::diverge(const Half &parent,
                                       const Handle &handle) {
  std::array<Half, 2> halves = {parent, parent};
  std::array<HandleType, 2> types;
  types.fill(HandleType::dynamic(handle.shape.width));
  std::optional<LaneSet> set;
  if (random.percent(50))
    set = splittingSet(handle.shape);

  std::string by;
  if (set) {
    by = "by " + set->str();
    if (handle.shape.bits) {
      types[0].bits = handle.shape.bits & set->getBits();
      types[1].bits = handle.shape.bits & ~set->getBits();
    }
  } else if (!scope.handles.empty() && random.percent(20)) {
    Term mask = name("!warp.mask");
    line(random.oneOf({"$0 = warp.ballot $1, $2 : #1",
                       "$0 = warp.match $1, $2 : #1, i1"}),
         {mask, executing(), predicate(laneValue())});
    by = "by " + mask.text;
  } else {
    Term key = predicate(random.percent(60) ? laneValue() : selector().value);
    if (!parent.values.empty() && parent.values.back().type == "i1")
      key = parent.values.back();
    by = "if " + key.text;
    for (Half &half : halves)
      half.keys.push_back(key);
  }

  for (auto [index, half] : llvm::enumerate(halves)) {
    half.handle = nameHandle(types[index]);
    if (set && half.handle.shape.isDynamic())
      half.handle.truth = findTruth(handle, *set, index == 0);
    scope.staleHandles.push_back(half.handle);
  }
  line("$0, $1 = warp.diverge $2 $3 : #2",
       {halves[0].handle, halves[1].handle, handle, by});
  return halves;
}

void Generator::splitHalf(Halves &halves) {
  auto chosen = halves.live.begin() + random.below(halves.live.size());
  Half parent = *chosen;
  halves.live.erase(chosen);
  Handle handle = parent.handle;
  if (random.percent(10))
    handle = tileView(handle).value_or(handle);
  for (Half &half : diverge(parent, handle)) {
    half.split = half.handle.shape.isDynamic()
                     ? std::optional<unsigned>(halves.splits.size())
                     : std::nullopt;
    halves.live.push_back(half);
  }
  halves.splits.push_back({parent, handle.text != parent.handle.text});
}

void Generator::runOn(Half &half) {
  Term result = name(random.percent(85) ? "i32" : "i1");
  auto writeRegion = [&] {
    line("$0 = warp.on $1 : #1 -> #0 {", {result, half.handle});
    nested(Reach::Group, [&] {
      scope.handles = {half.handle};
      // An older name of a static set is valid whenever the set is.
      for (const Handle &old : scope.staleHandles)
        if (old.shape.bits && old.type == half.handle.type)
          scope.handles.push_back(old);
      llvm::append_range(scope.values, half.keys);
      llvm::append_range(scope.values, half.values);
      llvm::append_range(scope.keys, half.keys);
      line("warp.yield $0 : #0\n}", {cast(statements(), result.type)});
    });
  };
  if (random.percent(88)) {
    writeRegion();
    half.values.push_back(result);
    scope.partialValues.push_back(result);
    return;
  }
  // The branch stands between the split and the region.
  Selector taken = condition();
  line("scf.if $0 {", {taken.value});
  nested(taken.reach, writeRegion);
  line("}");
}

Term Generator::valueIn(const Half &half) {
  for (const Term &value : llvm::reverse(half.values))
    if (value.type == "i32" && random.percent(90))
      return value;
  return cast(random.percent(60) ? commonValue() : anyValue(), "i32");
}

void Generator::mergeTwo(Halves &halves) {
  // Static halves have no split, so they regroup in any order.
  SmallVector<std::pair<unsigned, unsigned>> pairs;
  for (auto [i, lhs] : llvm::enumerate(halves.live))
    for (auto [j, rhs] : llvm::enumerate(halves.live))
      if (i != j && lhs.split == rhs.split)
        pairs.emplace_back(i, j);
  auto [i, j] = random.pick(pairs);
  Half lhs = halves.live[i];
  Half rhs = halves.live[j];
  halves.live.erase(halves.live.begin() + std::max(i, j));
  halves.live.erase(halves.live.begin() + std::min(i, j));

  HandleType type = lhs.handle.shape;
  type.bits |= rhs.handle.shape.bits;
  Handle joined = nameHandle(type);
  Term value = name("i32");
  line("$0, $1 = warp.merge $2($3), $4($5) : #2, #4 -> i32",
       {joined, value, lhs.handle, valueIn(lhs), rhs.handle, valueIn(rhs)});

  Half whole{joined, {}, {}, std::nullopt};
  if (lhs.split) {
    whole = halves.splits[*lhs.split].parent;
    if (!halves.splits[*lhs.split].isOfView && random.percent(60))
      whole.handle.text = joined.text;
  }
  whole.values.push_back(value);
  if (!halves.live.empty())
    scope.partialValues.push_back(value);
  halves.live.push_back(whole);
}

Term Generator::split() {
  Halves halves;
  halves.live = {{executing(), {}, {}, std::nullopt}};
  splitHalf(halves);
  std::vector<Handle> names = std::exchange(scope.handles, {});
  size_t staleBefore = scope.staleHandles.size();
  llvm::append_range(scope.staleHandles, names);

  for (unsigned steps = 1 + random.below(4); steps > 0; --steps) {
    if (random.percent(30))
      splitHalf(halves);
    else if (halves.live.size() > 2 && random.percent(30))
      mergeTwo(halves);
    else
      runOn(halves.live[random.below(halves.live.size())]);
  }
  while (halves.live.size() > 1)
    mergeTwo(halves);

  auto firstName = scope.staleHandles.begin() + staleBefore;
  scope.staleHandles.erase(firstName, firstName + names.size());
  scope.handles = std::move(names);
  scope.handles.push_back(halves.live.front().handle);
  return halves.live.front().values.back();
}
