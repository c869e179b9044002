//===- Levels.h - The lattice of lanes that agree ---------------*- C++ -*-===//

#ifndef WARP_ANALYSIS_LEVELS_H
#define WARP_ANALYSIS_LEVELS_H

#include "warp/Analysis/ThreadValues.h"
#include "warp/Dialect/LaneSet.h"

#include <array>
#include <map>

namespace mlir::warp {

/// Which threads agree on a value: the whole block, or within each warp the
/// lanes of each class of a partition. Other levels than the named ones come
/// from `Levels`.
enum class Level : uint32_t { Block, Warp, Lane };

/// Makes and compares the levels of one warp width.
class Levels {
public:
  explicit Levels(unsigned width);

  /// The level at which lanes agree if they do so in both arguments.
  Level meet(Level lhs, Level rhs);

  /// Lanes agree if they are in one tile and on one side of `mask`.
  Level ofGroups(uint64_t mask, unsigned tileSize);

  /// The level of `table` without its `lowBits` lowest bits.
  Level ofTable(const ThreadTable &table, unsigned lowBits = 0);

  /// Whether the lanes of `mask` agree within each tile.
  bool covers(Level level, uint64_t mask, unsigned tileSize) const;

private:
  /// For each lane, the lowest lane of its class.
  using Leaders = std::array<uint8_t, maxWarpWidth>;

  Level intern(function_ref<bool(unsigned, unsigned)> agree);
  const Leaders &getLeaders(Level level) const {
    return partitions[static_cast<unsigned>(level)];
  }

  unsigned width;
  std::deque<Leaders> partitions;
  std::map<Leaders, Level> levels;
  DenseMap<std::pair<Level, Level>, Level> meets;
  DenseMap<std::pair<uint64_t, unsigned>, Level> groups;
};

} // namespace mlir::warp

#endif // WARP_ANALYSIS_LEVELS_H
