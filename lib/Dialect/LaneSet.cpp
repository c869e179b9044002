//===- LaneSet.cpp - Static sets of lanes ---------------------------------===//

#include "warp/Dialect/LaneSet.h"

#include "mlir/IR/OpImplementation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <array>

using namespace mlir;
using namespace mlir::warp;

// Named sets cannot tell apart the lanes of one atom, so each portable set is a
// union of atoms. Bit i of an `atoms` value stands for atom i.
static constexpr unsigned atomCount = 5;
static constexpr unsigned allAtoms = (1U << atomCount) - 1;
static constexpr unsigned maxNesting = 64;

static std::array<uint64_t, atomCount> getAtomMasks(unsigned width) {
  constexpr uint64_t even = 0x5555555555555555;
  uint64_t low = lowLanes(width / 2);
  uint64_t high = lowLanes(width) & ~low;
  return {1, low & even & ~uint64_t(1), low & ~even, high & even, high & ~even};
}

static uint64_t maskOfAtoms(unsigned atoms, unsigned width) {
  uint64_t mask = 0;
  for (auto [index, atom] : llvm::enumerate(getAtomMasks(width)))
    if (atoms >> index & 1)
      mask |= atom;
  return mask;
}

static unsigned atomsTouching(uint64_t mask, unsigned width) {
  unsigned atoms = 0;
  for (auto [index, atom] : llvm::enumerate(getAtomMasks(width)))
    if (mask & atom)
      atoms |= 1U << index;
  return atoms;
}

namespace {
struct NamedSet {
  StringLiteral name;
  unsigned atoms;
};
} // namespace

static constexpr NamedSet namedSets[] = {
    {"all", allAtoms},     {"even", 0b01011},      {"odd", 0b10100},
    {"low_half", 0b00111}, {"high_half", 0b11000}, {"lane0", 0b00001},
    {"not_lane0", 0b11110}};

/// Finds a spelling with the fewest names for every union of atoms.
static std::array<std::string, allAtoms + 1> findSpellings() {
  std::array<std::string, allAtoms + 1> spellings;
  SmallVector<SmallVector<unsigned>> byNameCount(2);
  unsigned found = 0;
  auto add = [&](unsigned atoms, const Twine &spelling) {
    if (!spellings[atoms].empty())
      return;
    spellings[atoms] = spelling.str();
    byNameCount.back().push_back(atoms);
    ++found;
  };
  for (const NamedSet &set : namedSets)
    add(set.atoms, set.name);
  for (unsigned names = 2; found < spellings.size(); ++names) {
    byNameCount.emplace_back();
    for (unsigned left = 1; left < names; ++left)
      for (unsigned lhs : byNameCount[left])
        for (unsigned rhs : byNameCount[names - left]) {
          std::string pair = "(" + spellings[lhs] + ", " + spellings[rhs] + ")";
          add(lhs & rhs, "and" + pair);
          add(lhs | rhs, "or" + pair);
        }
  }
  return spellings;
}

std::optional<LaneSet> LaneSet::portableFor(uint64_t mask, unsigned width) {
  unsigned atoms = atomsTouching(mask, width);
  if (maskOfAtoms(atoms, width) != mask)
    return std::nullopt;
  return LaneSet(maskOfAtoms(atoms, maxWarpWidth), 0);
}

uint64_t LaneSet::getMask(unsigned warpWidth) const {
  if (width)
    return bits & lowLanes(warpWidth);
  return maskOfAtoms(atomsTouching(bits, maxWarpWidth), warpWidth);
}

std::string LaneSet::str() const {
  static const auto spellings = findSpellings();
  unsigned storedWidth = width ? width : maxWarpWidth;
  if (!portableFor(bits, storedWidth))
    return "0x" + llvm::utohexstr(bits);
  return spellings[atomsTouching(bits, storedWidth)];
}

std::string warp::describeNumbers(StringRef noun, ArrayRef<unsigned> numbers) {
  if (numbers.empty())
    return ("no " + noun + "s").str();
  SmallVector<std::string> parts;
  for (size_t first = 0; first < numbers.size();) {
    size_t last = first;
    unsigned stride =
        first + 1 < numbers.size() ? numbers[first + 1] - numbers[first] : 0;
    while (last + 1 < numbers.size() &&
           numbers[last + 1] - numbers[last] == stride)
      ++last;
    if (stride == 1) {
      parts.push_back(llvm::formatv("{0}-{1}", numbers[first], numbers[last]));
    } else if (last - first >= 4) {
      parts.push_back(llvm::formatv("{0}, {1}, ..., {2}", numbers[first],
                                    numbers[first + 1], numbers[last]));
    } else {
      parts.push_back(std::to_string(numbers[first]));
      last = first;
    }
    first = last + 1;
  }
  return (noun + (numbers.size() == 1 ? " " : "s ") + llvm::join(parts, ", "))
      .str();
}

std::string warp::describeLanes(uint64_t mask) {
  SmallVector<unsigned> lanes;
  for (unsigned lane = 0; lane < maxWarpWidth; ++lane)
    if (mask >> lane & 1)
      lanes.push_back(lane);
  return describeNumbers("lane", lanes);
}

std::optional<LaneSet> LaneSetExpr::resolve(unsigned width) const {
  if (literals && (!width || *literals & ~lowLanes(width)))
    return std::nullopt;
  return LaneSet(width == 32 ? maskAt32 : maskAt64, width);
}

static ParseResult parseExpr(AsmParser &parser, LaneSetExpr &expr,
                             unsigned depth);

static ParseResult parseOperator(AsmParser &parser, StringRef name,
                                 LaneSetExpr &expr, unsigned depth) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<LaneSetExpr> operands;
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Paren, [&] {
        return parseExpr(parser, operands.emplace_back(), depth + 1);
      }))
    return failure();
  if (name == "not" ? operands.size() != 1 : operands.size() < 2)
    return parser.emitError(loc)
           << "'" << name << "' takes "
           << (name == "not" ? "one set" : "two or more sets");

  expr = operands.front();
  if (name == "not") {
    expr.maskAt32 ^= lowLanes(32);
    expr.maskAt64 ^= lowLanes(64);
  }
  auto apply = [&](uint64_t lhs, uint64_t rhs) {
    return name == "and" ? lhs & rhs : lhs | rhs;
  };
  for (const LaneSetExpr &operand : llvm::drop_begin(operands)) {
    expr.maskAt32 = apply(expr.maskAt32, operand.maskAt32);
    expr.maskAt64 = apply(expr.maskAt64, operand.maskAt64);
    if (operand.literals)
      expr.literals = expr.literals.value_or(0) | *operand.literals;
  }
  return success();
}

static ParseResult parseExpr(AsmParser &parser, LaneSetExpr &expr,
                             unsigned depth) {
  SMLoc loc = parser.getCurrentLocation();
  if (depth > maxNesting)
    return parser.emitError(loc)
           << "lane set is nested more than " << maxNesting << " deep";

  APInt literal;
  OptionalParseResult isLiteral = parser.parseOptionalInteger(literal);
  if (isLiteral.has_value()) {
    if (failed(*isLiteral))
      return failure();
    if (literal.isNegative() || literal.getActiveBits() > maxWarpWidth)
      return parser.emitError(loc, "a mask is an unsigned 64-bit number");
    uint64_t mask = literal.getZExtValue();
    expr = {mask & lowLanes(32), mask, mask};
    return success();
  }

  StringRef name;
  if (succeeded(parser.parseOptionalKeyword(&name))) {
    if (llvm::is_contained({"and", "or", "not"}, name))
      return parseOperator(parser, name, expr, depth);
    for (const NamedSet &set : namedSets) {
      if (set.name != name)
        continue;
      expr = {maskOfAtoms(set.atoms, 32), maskOfAtoms(set.atoms, 64), {}};
      return success();
    }
  }
  return parser.emitError(loc, "expected a lane set: all, even, odd, low_half, "
                               "high_half, lane0, not_lane0, a mask, or "
                               "and(...), or(...) or not(...) of them");
}

ParseResult warp::parseLaneSetExpr(AsmParser &parser, LaneSetExpr &expr) {
  return parseExpr(parser, expr, 0);
}
