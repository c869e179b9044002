//===- HandleOps.cpp - Verifiers of the ops that make handles -------------===//

#include "mlir/IR/Builders.h"
#include "warp/Dialect/Kernels.h"
#include "warp/Dialect/Rules.h"
#include "warp/Dialect/WarpOps.h"

using namespace mlir;
using namespace mlir::warp;

//===----------------------------------------------------------------------===//
// EntryOp
//===----------------------------------------------------------------------===//

/// Checks that the block has no partial run of `size` lanes.
static LogicalResult verifyWholeGroups(EntryOp op, unsigned size) {
  Operation *kernel = op->getParentOp();
  std::optional<BlockShape> shape = getKnownBlockShape(kernel);
  unsigned threads = shape ? countThreads(*shape) : 0;
  if (shape && threads % size == 0)
    return success();

  std::string claim = "claims " + quote(op.getType()) + ", but ";
  if (!shape) {
    InFlightDiagnostic diag =
        emitRuleError(op, Rule::Entry, claim + "the block size is not known");
    diag.attachNote() << "state it with 'known_block_size' or constant launch "
                         "sizes, or claim '!warp.lanes<dyn>'";
    return diag;
  }
  bool isTile = isa<TileType>(op.getType());
  InFlightDiagnostic diag = emitRuleError(
      op, Rule::Entry,
      claim + "a block of " + Twine(threads) + " threads lacks " +
          describeLanes(lowLanes(size) & ~lowLanes(threads % size)) +
          " of its last " + Twine(size) + "-lane " +
          (isTile ? "tile" : "warp"));
  diag.attachNote(kernel->getLoc()) << "the block size is set here";
  Diagnostic &fix = diag.attachNote();
  fix << "use a multiple of " << size << " threads, or claim ";
  if (threads % 32 == 0)
    fix << "'!warp.lanes<all, 32>', '!warp.tile<32>' or ";
  fix << "'!warp.lanes<dyn>'";
  return diag;
}

LogicalResult EntryOp::verify() {
  Operation *op = getOperation();
  Operation *kernel = op->getParentOp();
  if (!kernel || !isKernel(kernel) || !op->getBlock()->isEntryBlock()) {
    InFlightDiagnostic diag = emitRuleError(
        op, Rule::Entry,
        "must stand in the entry block of a kernel or 'gpu.launch'");
    diag.attachNote() << "a function takes its handle as an argument";
    return diag;
  }
  if (Value first = getRootHandle(kernel); first != getResult()) {
    InFlightDiagnostic diag =
        emitRuleError(op, Rule::Entry, "appears twice in one kernel");
    diag.attachNote(first.getLoc()) << "use the handle from this one";
    return diag;
  }
  if (getStatedBlockSize(kernel) && !getKnownBlockShape(kernel))
    return emitRuleError(op, Rule::Entry,
                         "needs a block of 1 to " + Twine(maxBlockThreads) +
                             " threads");

  Type type = getType();
  if (isDynamicHandle(type))
    return success();
  if (!hasEveryPosition(type)) {
    InFlightDiagnostic diag = emitRuleError(op, Rule::Entry,
                                            "cannot claim " + quote(type) +
                                                ": the other lanes run too");
    diag.attachNote() << "claim 'all' and split it with 'warp.diverge'";
    return diag;
  }
  for (unsigned width : getClaimedWidths(getPinnedWidth(type)))
    if (failed(verifyWholeGroups(*this, getPositionCount(type, width))))
      return failure();
  return success();
}

//===----------------------------------------------------------------------===//
// DivergeOp
//===----------------------------------------------------------------------===//

static LogicalResult verifySplitSet(Location loc, Type handle, LaneSetAttr by) {
  unsigned width = getPinnedWidth(handle);
  std::optional<LaneSet> set = getStaticSet(handle);
  if (!by.getNamed() && set && !width) {
    InFlightDiagnostic diag = emitRuleError(
        loc, Rule::Width,
        "'warp.diverge' by a mask needs a handle that is pinned to one width");
    diag.attachNote() << "use a named set, or a type like "
                         "'!warp.lanes<all, 32>'";
    return diag;
  }
  if (!by.getNamed() && width && (by.getBits() & ~lowLanes(width)))
    return emitRuleError(loc, Rule::Width,
                         "the mask does not fit " + Twine(width) + " lanes");
  if (!set)
    return success();

  uint64_t inside = set->getBits() & by.getMask(width ? width : maxWarpWidth);
  if (inside && inside != set->getBits())
    return success();
  InFlightDiagnostic diag =
      emitRuleError(loc, Rule::Diverge,
                    "'warp.diverge' leaves one half empty: " +
                        Twine(inside ? "every" : "no") + " lane of '" +
                        set->str() + "' is in '" + by.str() + "'");
  diag.attachNote() << "remove the split, or split by another set";
  return diag;
}

LogicalResult DivergeOp::inferReturnTypes(MLIRContext *context,
                                          std::optional<Location> loc,
                                          Adaptor adaptor,
                                          SmallVectorImpl<Type> &types) {
  Type handle = adaptor.getHandle().getType();
  unsigned width = getPinnedWidth(handle);
  LaneSetAttr by = adaptor.getByAttr();
  std::optional<LaneSet> set = getStaticSet(handle);
  if (by && loc && failed(verifySplitSet(*loc, handle, by)))
    return failure();
  if (!by || !set) {
    types.assign(2, LanesType::getDynamic(context, width));
    return success();
  }
  uint64_t mask = by.getMask(width ? width : maxWarpWidth);
  types.push_back(LanesType::get(context, set->getBits() & mask, width));
  types.push_back(LanesType::get(context, set->getBits() & ~mask, width));
  return success();
}

LogicalResult DivergeOp::verify() {
  if (static_cast<bool>(getCondition()) == static_cast<bool>(getByAttr()))
    return emitRuleError(*this, Rule::Diverge,
                         "takes either a set or a condition");
  return success();
}

//===----------------------------------------------------------------------===//
// OnOp and YieldOp
//===----------------------------------------------------------------------===//

// This runs before the region branch verifier, whose message is less plain.
LogicalResult OnOp::verify() {
  auto yield =
      getBody()->empty() ? YieldOp() : dyn_cast<YieldOp>(getBody()->back());
  if (!yield || llvm::equal(yield.getOperandTypes(), getResultTypes()))
    return success();
  return emitError() << "'warp.on' has the results (" << getResultTypes()
                     << "), but its region yields (" << yield.getOperandTypes()
                     << ")";
}

void OnOp::getSuccessorRegions(RegionBranchPoint point,
                               SmallVectorImpl<RegionSuccessor> &successors) {
  if (point.isParent())
    successors.emplace_back(&getRegion());
  // The other lanes skip the region. They get no results, and upstream has no
  // edge that leaves them undefined, so an op with results shows only the way
  // of the lanes that may use them.
  if (!point.isParent() || getResults().empty())
    successors.emplace_back(getOperation(), getResults());
}

void OnOp::getRegionInvocationBounds(
    ArrayRef<Attribute>, SmallVectorImpl<InvocationBounds> &bounds) {
  bounds.emplace_back(0, 1);
}

static LogicalResult verifyNoHandles(Operation *op, TypeRange types) {
  if (llvm::none_of(types, isHandle))
    return success();
  InFlightDiagnostic diag =
      emitRuleError(op, Rule::Linear, "cannot pass on a handle as a value");
  diag.attachNote() << "use the handle by its own name";
  return diag;
}

LogicalResult YieldOp::verify() {
  return verifyNoHandles(*this, getOperandTypes());
}

//===----------------------------------------------------------------------===//
// MergeOp
//===----------------------------------------------------------------------===//

/// The type of the handle whose split made the `dyn` half `half`, looking
/// through splits of it that were merged again. Null if it is no such half.
static Type findSplitType(Value half) {
  // Invalid IR may hold cycles.
  SmallPtrSet<Operation *, 8> seen;
  for (unsigned openSplits = 1; openSplits > 0;) {
    Operation *op = half.getDefiningOp();
    if (!isa_and_present<DivergeOp, MergeOp>(op) || !seen.insert(op).second)
      return {};
    openSplits += isa<MergeOp>(op) ? 1 : -1;
    half = op->getOperand(0);
  }
  return half.getType();
}

/// The type of the union of two halves; null if they cannot be halves.
static Type inferUnionType(Value lhs, Value rhs) {
  if (getPinnedWidth(lhs.getType()) != getPinnedWidth(rhs.getType()))
    return {};
  std::optional<LaneSet> left = getStaticSet(lhs.getType());
  std::optional<LaneSet> right = getStaticSet(rhs.getType());
  if (left && right)
    return LanesType::get(lhs.getContext(), left->getBits() | right->getBits(),
                          left->getWidth());
  if (!isDynamicHandle(lhs.getType()) || !isDynamicHandle(rhs.getType()))
    return {};
  return findSplitType(rhs.getDefiningOp<DivergeOp>() ? rhs : lhs);
}

void MergeOp::build(OpBuilder &builder, OperationState &state, Value lhs,
                    Value rhs, ValueRange lhsValues, ValueRange rhsValues) {
  // With halves that do not fit, any type will do until the verifier objects.
  Type type = inferUnionType(lhs, rhs);
  build(builder, state, type ? type : lhs.getType(), lhsValues.getTypes(), lhs,
        lhsValues, rhs, rhsValues);
}

ParseResult MergeOp::parse(OpAsmParser &parser, OperationState &state) {
  struct Side {
    OpAsmParser::UnresolvedOperand handle;
    SmallVector<OpAsmParser::UnresolvedOperand> values;
    Type type;
  } lhs, rhs;
  auto parseSide = [&](Side &side) {
    return parser.parseOperand(side.handle) ||
           parser.parseOperandList(side.values,
                                   OpAsmParser::Delimiter::OptionalParen);
  };
  SmallVector<Type> valueTypes;
  if (parseSide(lhs) || parser.parseComma() || parseSide(rhs) ||
      parser.parseOptionalAttrDict(state.attributes) ||
      parser.parseColonType(lhs.type) || parser.parseComma() ||
      parser.parseType(rhs.type) ||
      (succeeded(parser.parseOptionalArrow()) &&
       parser.parseTypeList(valueTypes)))
    return failure();

  for (Side *side : {&lhs, &rhs}) {
    if (side->values.size() != valueTypes.size())
      return parser.emitError(side->handle.location)
             << "each side needs one value per result type, but this one has "
             << side->values.size() << " for " << valueTypes.size();
    if (parser.resolveOperand(side->handle, side->type, state.operands) ||
        parser.resolveOperands(side->values, valueTypes, side->handle.location,
                               state.operands))
      return failure();
  }
  Type type =
      inferUnionType(state.operands[0], state.operands[valueTypes.size() + 1]);
  state.addTypes(type ? type : lhs.type);
  state.addTypes(valueTypes);
  return success();
}

void MergeOp::print(OpAsmPrinter &printer) {
  auto printSide = [&](Value handle, ValueRange values) {
    printer << ' ' << handle;
    if (!values.empty())
      printer << '(' << values << ')';
  };
  printSide(getLhs(), getLhsValues());
  printer << ',';
  printSide(getRhs(), getRhsValues());
  printer.printOptionalAttrDict((*this)->getAttrs());
  printer << " : " << getLhs().getType() << ", " << getRhs().getType();
  if (!getValues().empty())
    printer << " -> " << getValues().getTypes();
}

LogicalResult MergeOp::verify() {
  TypeRange types = getValues().getTypes();
  if (getNumOperands() != 2 * (types.size() + 1) ||
      !llvm::equal(getLhsValues().getTypes(), types) ||
      !llvm::equal(getRhsValues().getTypes(), types))
    return emitOpError("needs one value of each result type on each side");
  if (failed(verifyNoHandles(*this, types)))
    return failure();

  Type lhs = getLhs().getType();
  Type rhs = getRhs().getType();
  Type type = inferUnionType(getLhs(), getRhs());
  std::optional<LaneSet> left = getStaticSet(lhs);
  std::optional<LaneSet> right = getStaticSet(rhs);
  if (!type || getLhs() == getRhs() ||
      (left && right && left->getBits() & right->getBits())) {
    InFlightDiagnostic diag = emitRuleError(
        *this, Rule::Merge,
        "cannot join " + quote(lhs) + " and " + quote(rhs) + ": they " +
            (type ? "overlap" : "are not halves of one handle"));
    diag.attachNote() << "merge the two results of a 'warp.diverge'";
    return diag;
  }
  if (type != getResult().getType())
    return emitRuleError(*this, Rule::Merge,
                         "gives " + quote(type) + ", not " +
                             quote(getResult().getType()));
  return success();
}

//===----------------------------------------------------------------------===//
// Views
//===----------------------------------------------------------------------===//

uint64_t TileOp::getMissingLanes(unsigned width) {
  std::optional<LaneSet> set = getStaticSet(getHandle().getType());
  uint64_t mask = set ? set->getMask(width) : 0;
  unsigned size = getType().getSize();
  uint64_t missing = 0;
  for (unsigned lane = 0; lane < width; lane += size)
    if (mask & tileLanes(lane, size))
      missing |= tileLanes(lane, size) & ~mask;
  return missing;
}

LogicalResult TileOp::verify() {
  Type handle = getHandle().getType();
  unsigned size = getType().getSize();
  auto refuse = [&](const Twine &reason) {
    InFlightDiagnostic diag =
        emitRuleError(*this, Rule::Source,
                      "needs whole tiles of " + Twine(size) + ", but " +
                          quote(handle) + " " + reason);
    diag.attachNote() << "use smaller tiles, or a handle of more lanes";
    return diag;
  };
  if (auto tile = dyn_cast<TileType>(handle))
    return tile.getSize() >= size ? success()
                                  : LogicalResult(refuse("has smaller groups"));
  std::optional<LaneSet> set = getStaticSet(handle);
  if (!set)
    return refuse("may lack any lane");

  for (unsigned width : getClaimedWidths(set->getWidth()))
    if (uint64_t missing = getMissingLanes(width))
      return refuse("lacks " + describeLanes(missing) + " of a " +
                    Twine(width) + "-lane warp");
  return success();
}

LogicalResult EraseOp::verify() {
  Type from = getHandle().getType();
  LanesType to = getType();
  unsigned width = getPinnedWidth(from);
  if (width && to.getWidth() && width != to.getWidth())
    return emitRuleError(*this, Rule::Width, "cannot change the warp width");
  if (to.isDynamic() || from == to)
    return success();

  std::optional<LaneSet> set = getStaticSet(from);
  if (set && width && !to.getWidth() &&
      to.getSet().getMask(width) == set->getBits())
    return success();
  InFlightDiagnostic diag =
      emitRuleError(*this, Rule::Executing,
                    "cannot turn " + quote(from) + " into " + quote(to) +
                        ": the result must be 'dyn' or an equal portable set");
  diag.attachNote() << "'warp.ascribe' checks such a claim at run time";
  return diag;
}

LogicalResult AscribeOp::verify() {
  if (!isDynamicHandle(getHandle().getType()) || isDynamicHandle(getType()))
    return emitOpError("views a 'dyn' handle as a static set or a tile");
  return success();
}

LogicalResult GroupOp::inferReturnTypes(MLIRContext *context,
                                        std::optional<Location>,
                                        Adaptor adaptor,
                                        SmallVectorImpl<Type> &types) {
  types.push_back(LanesType::getDynamic(
      context, getPinnedWidth(adaptor.getHandle().getType())));
  return success();
}
