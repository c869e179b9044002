//===- WarpTypes.cpp - Types and attributes of the dialect ----------------===//

#include "warp/Dialect/WarpTypes.h"

#include "mlir/Dialect/LLVMIR/LLVMTypes.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::warp;

#include "warp/Dialect/WarpEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "warp/Dialect/WarpAttrs.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "warp/Dialect/WarpTypes.cpp.inc"

// The analyzer misreads how MLIR stores the hooks of types and attributes.
// NOLINTBEGIN(clang-analyzer-core.StackAddressEscape)
void WarpDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "warp/Dialect/WarpAttrs.cpp.inc"
      >();
}

void WarpDialect::registerTypes() {
  addTypes<
#define GET_TYPEDEF_LIST
#include "warp/Dialect/WarpTypes.cpp.inc"
      >();
}
// NOLINTEND(clang-analyzer-core.StackAddressEscape)

//===----------------------------------------------------------------------===//
// Handles
//===----------------------------------------------------------------------===//

LogicalResult LanesType::verify(function_ref<InFlightDiagnostic()> emitError,
                                uint64_t bits, unsigned width) {
  if (!llvm::is_contained({0U, 32U, 64U}, width))
    return emitError() << "a warp has 32 or 64 lanes, not " << width;
  if (width ? (bits & ~lowLanes(width)) != 0
            : !LaneSet::portableFor(bits, maxWarpWidth))
    return emitError() << "the lanes do not fit the width";
  return success();
}

Type LanesType::parse(AsmParser &parser) {
  if (parser.parseLess())
    return {};
  SMLoc loc = parser.getCurrentLocation();
  bool isDynamic = succeeded(parser.parseOptionalKeyword("dyn"));
  LaneSetExpr expr;
  if (!isDynamic && parseLaneSetExpr(parser, expr))
    return {};

  unsigned width = 0;
  if (succeeded(parser.parseOptionalComma())) {
    SMLoc widthLoc = parser.getCurrentLocation();
    if (parser.parseInteger(width))
      return {};
    if (width != 32 && width != 64) {
      parser.emitError(widthLoc) << "a warp has 32 or 64 lanes, not " << width;
      return {};
    }
  }
  if (parser.parseGreater())
    return {};
  if (isDynamic)
    return getDynamic(parser.getContext(), width);

  std::optional<LaneSet> set = expr.resolve(width);
  if (set && set->getBits())
    return get(parser.getContext(), *set);
  if (set)
    parser.emitError(loc, "the lane set is empty");
  else if (width)
    parser.emitError(loc) << "the mask does not fit " << width << " lanes";
  else
    parser.emitError(loc,
                     "a mask needs a width, as in '!warp.lanes<0xFF, 32>'");
  return {};
}

void LanesType::print(AsmPrinter &printer) const {
  printer << '<' << (isDynamic() ? "dyn" : getSet().str());
  if (getWidth())
    printer << ", " << getWidth();
  printer << '>';
}

LogicalResult TileType::verify(function_ref<InFlightDiagnostic()> emitError,
                               unsigned size) {
  if (!llvm::isPowerOf2_32(size) || size > 32)
    return emitError() << "a tile has 1, 2, 4, 8, 16 or 32 lanes, not " << size;
  return success();
}

bool warp::isDynamicHandle(Type type) {
  auto lanes = dyn_cast<LanesType>(type);
  return lanes && lanes.isDynamic();
}

std::optional<LaneSet> warp::getStaticSet(Type type) {
  auto lanes = dyn_cast<LanesType>(type);
  if (!lanes || lanes.isDynamic())
    return std::nullopt;
  return lanes.getSet();
}

bool warp::hasEveryPosition(Type type) {
  std::optional<LaneSet> set = getStaticSet(type);
  return set ? set->isAll() : isa<TileType>(type);
}

unsigned warp::getPinnedWidth(Type type) {
  auto lanes = dyn_cast<LanesType>(type);
  return lanes ? lanes.getWidth() : 0;
}

ArrayRef<unsigned> warp::getClaimedWidths(unsigned pinnedWidth) {
  static constexpr unsigned widths[] = {32, 64};
  if (!pinnedWidth)
    return widths;
  return widths[pinnedWidth == 32 ? 0 : 1];
}

unsigned warp::getPositionCount(Type handle, unsigned width) {
  auto tile = dyn_cast<TileType>(handle);
  return tile ? tile.getSize() : width;
}

//===----------------------------------------------------------------------===//
// Payloads
//===----------------------------------------------------------------------===//

static constexpr uint64_t maxPayloadBytes = 4096;
static constexpr unsigned maxPayloadNesting = 32;

/// Takes `count` values of `type` out of `freeBytes`, or returns false.
static bool fitsPayload(Type type, uint64_t count, uint64_t &freeBytes,
                        unsigned depth) {
  if (count == 0 || count > maxPayloadBytes || depth > maxPayloadNesting)
    return false;
  auto take = [&](unsigned bits) {
    uint64_t bytes = count * llvm::divideCeil(bits, 8);
    if (bytes == 0 || bytes > freeBytes)
      return false;
    freeBytes -= bytes;
    return true;
  };
  auto fitsMembers = [&](Type member, uint64_t size) {
    return LLVM::isCompatibleOuterType(member) &&
           fitsPayload(member, llvm::SaturatingMultiply(count, size), freeBytes,
                       depth + 1);
  };
  return TypeSwitch<Type, bool>(type)
      .Case([&](IntegerType integer) {
        return integer.isSignless() && integer.getWidth() <= 128 &&
               take(integer.getWidth());
      })
      .Case([&](IndexType) { return take(64); })
      .Case([&](FloatType real) {
        return llvm::is_contained({8U, 16U, 32U, 64U}, real.getWidth()) &&
               !real.isTF32() && take(real.getWidth());
      })
      .Case([&](VectorType vector) {
        uint64_t elements = count;
        for (int64_t size : vector.getShape())
          elements = llvm::SaturatingMultiply<uint64_t>(elements, size);
        return !vector.isScalable() && vector.getRank() > 0 &&
               fitsPayload(vector.getElementType(), elements, freeBytes, depth);
      })
      .Case([&](LLVM::LLVMArrayType array) {
        return fitsMembers(array.getElementType(), array.getNumElements());
      })
      .Case([&](LLVM::LLVMStructType record) {
        return !record.isOpaque() && !record.getBody().empty() &&
               llvm::all_of(record.getBody(), [&](Type member) {
                 return fitsMembers(member, 1);
               });
      })
      .Default(false);
}

bool warp::isPayload(Type type) {
  uint64_t freeBytes = maxPayloadBytes;
  return fitsPayload(type, 1, freeBytes, 0);
}

//===----------------------------------------------------------------------===//
// LaneSetAttr
//===----------------------------------------------------------------------===//

LogicalResult LaneSetAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                  uint64_t bits, bool named) {
  if (named && !LaneSet::portableFor(bits, maxWarpWidth))
    return emitError() << "the lanes are not a named set";
  return success();
}

Attribute LaneSetAttr::parse(AsmParser &parser, Type) {
  LaneSetExpr expr;
  if (parser.parseLess() || parseLaneSetExpr(parser, expr) ||
      parser.parseGreater())
    return {};
  return get(parser.getContext(), expr.maskAt64, !expr.literals);
}

void LaneSetAttr::print(AsmPrinter &printer) const {
  printer << '<' << str() << '>';
}

std::string LaneSetAttr::str() const {
  return getNamed() ? LaneSet(getBits(), 0).str()
                    : "0x" + llvm::utohexstr(getBits());
}
