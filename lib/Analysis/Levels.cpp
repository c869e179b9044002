//===- Levels.cpp - The lattice of lanes that agree -----------------------===//

#include "warp/Analysis/Levels.h"

using namespace mlir;
using namespace mlir::warp;

Levels::Levels(unsigned width) : width(width) {
  // The named levels, in order. `Block` is not interned, so that equal lanes in
  // different warps come out as `Warp`.
  partitions.emplace_back();
  intern([](unsigned, unsigned) { return true; });
  intern([](unsigned, unsigned) { return false; });
}

Level Levels::intern(function_ref<bool(unsigned, unsigned)> agree) {
  Leaders leaders{};
  for (unsigned lane = 0; lane < width; ++lane) {
    unsigned leader = 0;
    while (leader < lane && (leaders[leader] != leader || !agree(leader, lane)))
      ++leader;
    leaders[lane] = leader;
  }
  auto [entry, isNew] =
      levels.try_emplace(leaders, static_cast<Level>(partitions.size()));
  if (isNew)
    partitions.push_back(leaders);
  return entry->second;
}

Level Levels::meet(Level lhs, Level rhs) {
  if (lhs > rhs)
    std::swap(lhs, rhs);
  if (lhs == rhs || lhs <= Level::Warp)
    return rhs;
  if (lhs == Level::Lane)
    return lhs;
  auto [entry, isNew] = meets.try_emplace({lhs, rhs});
  if (isNew)
    entry->second = intern([&](unsigned a, unsigned b) {
      return getLeaders(lhs)[a] == getLeaders(lhs)[b] &&
             getLeaders(rhs)[a] == getLeaders(rhs)[b];
    });
  return entry->second;
}

Level Levels::ofGroups(uint64_t mask, unsigned tileSize) {
  auto [entry, isNew] = groups.try_emplace({mask, tileSize});
  if (isNew)
    entry->second = intern([&](unsigned a, unsigned b) {
      return a / tileSize == b / tileSize && (mask >> a & 1) == (mask >> b & 1);
    });
  return entry->second;
}

Level Levels::ofTable(const ThreadTable &table, unsigned lowBits) {
  // A partial last warp is padded with its last thread. Any padding is sound,
  // and this one splits no class of neighbours.
  auto at = [&](unsigned thread) {
    return table[std::min(thread, table.size() - 1)] >> lowBits;
  };
  if (llvm::all_of(llvm::seq(table.size()),
                   [&](unsigned thread) { return at(thread) == at(0); }))
    return Level::Block;
  return intern([&](unsigned a, unsigned b) {
    for (unsigned first = 0; first < table.size(); first += width)
      if (at(first + a) != at(first + b))
        return false;
    return true;
  });
}

bool Levels::covers(Level level, uint64_t mask, unsigned tileSize) const {
  if (level <= Level::Warp)
    return true;
  const Leaders &leaders = getLeaders(level);
  for (unsigned lane = 0; lane < width; ++lane) {
    if (!(mask >> lane & 1))
      continue;
    unsigned first = llvm::countr_zero(mask & tileLanes(lane, tileSize));
    if (leaders[lane] != leaders[first])
      return false;
  }
  return true;
}
