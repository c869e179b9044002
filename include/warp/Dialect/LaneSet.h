//===- LaneSet.h - Static sets of lanes -------------------------*- C++ -*-===//

#ifndef WARP_DIALECT_LANESET_H
#define WARP_DIALECT_LANESET_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/MathExtras.h"

#include <cstdint>
#include <optional>
#include <string>

namespace mlir {
class AsmParser;
} // namespace mlir

namespace mlir::warp {

/// The most lanes that a warp has.
constexpr unsigned maxWarpWidth = 64;

/// Whether the checker and the simulator can work with warps of `lanes`.
inline bool isWarpWidth(unsigned lanes) {
  return llvm::isPowerOf2_32(lanes) && lanes >= 4 && lanes <= maxWarpWidth;
}

/// The mask of lanes 0 to `count` - 1.
inline uint64_t lowLanes(unsigned count) {
  return llvm::maskTrailingOnes<uint64_t>(count);
}

/// The mask of the aligned run of `size` lanes that holds `lane`.
inline uint64_t tileLanes(unsigned lane, unsigned size) {
  return lowLanes(size) << (lane & ~(size - 1));
}

/// Spells rising numbers for a message: "lane 3", "threads 0-3, 8",
/// "lanes 1, 3, ..., 31".
std::string describeNumbers(StringRef noun, ArrayRef<unsigned> numbers);
std::string describeLanes(uint64_t mask);

/// A set of lanes, pinned to one warp width or portable (width 0). A portable
/// set is stored as its mask at 64 lanes, which determines it at every width.
class LaneSet {
public:
  LaneSet(uint64_t bits, unsigned width) : bits(bits), width(width) {}

  static LaneSet all(unsigned width = 0) {
    return {lowLanes(width ? width : maxWarpWidth), width};
  }

  // The other named sets, all portable.
  static LaneSet even() { return {0x5555555555555555, 0}; }
  static LaneSet odd() { return {~even().bits, 0}; }
  static LaneSet lowHalf() { return {lowLanes(maxWarpWidth / 2), 0}; }
  static LaneSet highHalf() { return {~lowHalf().bits, 0}; }
  static LaneSet lane0() { return {1, 0}; }
  static LaneSet notLane0() { return {~lane0().bits, 0}; }

  /// The portable set that has exactly the lanes of `mask` at `width`, if any.
  static std::optional<LaneSet> portableFor(uint64_t mask, unsigned width);

  uint64_t getBits() const { return bits; }
  unsigned getWidth() const { return width; }
  bool isAll() const { return bits == all(width).bits; }

  /// The lanes in a warp of `warpWidth` lanes.
  uint64_t getMask(unsigned warpWidth) const;

  /// The shortest spelling by names, or a hexadecimal mask if there is none.
  std::string str() const;

private:
  uint64_t bits;
  unsigned width;
};

/// A parsed set expression, whose width is written later in the text.
struct LaneSetExpr {
  uint64_t maskAt32 = 0;
  uint64_t maskAt64 = 0;
  /// The union of the masks written in it, if it has any.
  std::optional<uint64_t> literals;

  /// The set at `width` (0, 32 or 64); nothing if a mask in it does not fit.
  std::optional<LaneSet> resolve(unsigned width) const;
};

ParseResult parseLaneSetExpr(AsmParser &parser, LaneSetExpr &expr);

} // namespace mlir::warp

#endif // WARP_DIALECT_LANESET_H
