//===- WarpOps.cpp - Generated op code and its custom syntax --------------===//

#include "warp/Dialect/WarpOps.h"

#include "mlir/IR/Builders.h"
#include "warp/Dialect/Rules.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::warp;

/// Parses the bare name of an enum case. The cases count up from 0.
template <typename Attr>
static ParseResult parseKeyword(OpAsmParser &parser, Attr &attr) {
  using Enum = decltype(attr.getValue());
  SmallVector<StringRef> names;
  for (unsigned index = 0;; ++index) {
    auto value = static_cast<Enum>(index);
    StringRef name = stringifyEnum(value);
    if (name.empty())
      break;
    if (succeeded(parser.parseOptionalKeyword(name))) {
      attr = Attr::get(parser.getContext(), value);
      return success();
    }
    names.push_back(name);
  }
  return parser.emitError(parser.getCurrentLocation())
         << "expected one of: " << llvm::join(names, ", ");
}

template <typename Attr>
static void printKeyword(OpAsmPrinter &printer, Operation *, Attr attr) {
  printer << stringifyEnum(attr.getValue());
}

/// An op without a kind goes on with its handle.
static ParseResult parseKind(OpAsmParser &parser, CombiningKindAttr &kind) {
  if (*parser.getCurrentLocation().getPointer() == '%')
    return success();
  return parseKeyword(parser, kind);
}

static void printKind(OpAsmPrinter &printer, Operation *,
                      CombiningKindAttr kind) {
  if (kind)
    printer << ' ' << stringifyEnum(kind.getValue());
}

/// Initial values have the types of the values, so none is written.
static ParseResult parseInitTypes(OpAsmParser &parser,
                                  ArrayRef<OpAsmParser::UnresolvedOperand> init,
                                  ArrayRef<Type> valueTypes,
                                  SmallVectorImpl<Type> &initTypes) {
  if (init.empty())
    return success();
  if (init.size() != valueTypes.size())
    return parser.emitError(init.front().location,
                            "needs one initial value for each value");
  llvm::append_range(initTypes, valueTypes);
  return success();
}

static void printInitTypes(OpAsmPrinter &, Operation *, OperandRange, TypeRange,
                           TypeRange) {}

/// Parses `if %c : H`, `by %mask : H` or `by SET : H`. The handle type belongs
/// here because a set that mixes names and masks takes its width from it.
static ParseResult
parseSplit(OpAsmParser &parser,
           std::optional<OpAsmParser::UnresolvedOperand> &condition,
           Type &conditionType, LaneSetAttr &by, NamedAttrList &attributes,
           Type &handleType) {
  bool isIf = succeeded(parser.parseOptionalKeyword("if"));
  if (!isIf && parser.parseKeyword("by", " or 'if'"))
    return failure();

  SMLoc loc = parser.getCurrentLocation();
  OpAsmParser::UnresolvedOperand operand;
  OptionalParseResult hasOperand = isIf ? parser.parseOperand(operand)
                                        : parser.parseOptionalOperand(operand);
  LaneSetExpr expr;
  if (failed(hasOperand.has_value() ? *hasOperand
                                    : parseLaneSetExpr(parser, expr)) ||
      parser.parseOptionalAttrDict(attributes) ||
      parser.parseColonType(handleType))
    return failure();

  MLIRContext *context = parser.getContext();
  if (hasOperand.has_value()) {
    condition = operand;
    conditionType =
        isIf ? Type(IntegerType::get(context, 1)) : MaskType::get(context);
    return success();
  }
  if (!expr.literals) {
    by = LaneSetAttr::get(context, expr.maskAt64, /*named=*/true);
    return success();
  }

  unsigned width = getPinnedWidth(handleType);
  if (!width && expr.maskAt32 != expr.maskAt64 &&
      expr.maskAt64 != *expr.literals)
    return emitRuleError(parser.getEncodedSourceLoc(loc), Rule::Width,
                         "this mix of masks and names needs a handle that is "
                         "pinned to one width");
  std::optional<LaneSet> set = expr.resolve(width ? width : maxWarpWidth);
  if (!set)
    return emitRuleError(parser.getEncodedSourceLoc(loc), Rule::Width,
                         "the mask does not fit " + Twine(width) + " lanes");
  by = LaneSetAttr::get(context, set->getBits(), /*named=*/false);
  return success();
}

static void printSplit(OpAsmPrinter &printer, Operation *, Value condition,
                       Type conditionType, LaneSetAttr by,
                       DictionaryAttr attributes, Type handleType) {
  if (by)
    printer << "by " << by.str();
  else
    printer << (isa<MaskType>(conditionType) ? "by " : "if ") << condition;
  printer.printOptionalAttrDict(attributes.getValue(), {"by"});
  printer << " : " << handleType;
}

#include "warp/Dialect/WarpInterfaces.cpp.inc"

#define GET_OP_CLASSES
#include "warp/Dialect/WarpOps.cpp.inc"
