//===- Masks.cpp - Lowering of !warp.mask ---------------------------------===//

#include "Masks.h"

#include "LaneTarget.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::warp;

Value warp::fromInteger(Emitter &emit, Value bits, Type maskOrHandle) {
  return UnrealizedConversionCastOp::create(emit, maskOrHandle, bits)
      .getResult(0);
}

Value warp::toInteger(Emitter &emit, Value maskOrHandle) {
  return fromInteger(emit, maskOrHandle,
                     emit.getIntegerType(emit.target.maskBits));
}

Value warp::emitMaskTest(Emitter &emit, Value mask, Value position) {
  Value isSet = emit.hasLane(mask, emit.bitAnd(position, emit.width - 1));
  return emit.bitAnd(isSet, emit.ult(position, emit.width));
}

Value warp::emitMaskOp(Emitter &emit, Operation *op) {
  Value mask = toInteger(emit, op->getOperand(0));
  auto other = [&] { return toInteger(emit, op->getOperand(1)); };
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](MaskCountOp) { return emit.countLanes(mask); })
      .Case([&](MaskFirstOp) { return emit.target.firstLane(emit, mask); })
      .Case([&](MaskTestOp test) {
        return emitMaskTest(emit, mask, test.getPosition());
      })
      .Case([&](MaskCountBelowOp count) {
        Value position = count.getPosition();
        Value below = emit.lanesBelow(emit.bitAnd(position, emit.width - 1));
        Value counted =
            emit.select(emit.ult(position, emit.width), below, UINT64_MAX);
        return emit.countLanes(emit.bitAnd(mask, counted));
      })
      .Case([&](MaskBitsOp) { return emit.resize(mask, emit.getI64Type()); })
      .Case([&](MaskAndOp) { return emit.bitAnd(mask, other()); })
      .Case([&](MaskOrOp) { return emit.bitOr(mask, other()); })
      .Case([&](MaskXorOp) { return emit.bitXor(mask, other()); })
      .Case([&](MaskAndNotOp) {
        return emit.bitAnd(mask, emit.bitNot(other()));
      });
}

void warp::replaceWarpTypes(Operation *root, Type integer) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](Type type) -> std::optional<Type> {
    if (isHandle(type) || isa<MaskType>(type))
      return integer;
    return std::nullopt;
  });
  replacer.recursivelyReplaceElementsIn(root, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);

  auto uniform =
      StringAttr::get(root->getContext(), WarpDialect::uniformAttrName);
  root->walk([&](Operation *op) {
    if (auto function = dyn_cast<FunctionOpInterface>(op)) {
      for (unsigned index : llvm::seq(function.getNumArguments()))
        function.removeArgAttr(index, uniform);
      for (unsigned index : llvm::seq(function.getNumResults()))
        function.removeResultAttr(index, uniform);
    } else if (isa<UnrealizedConversionCastOp>(op) &&
               llvm::equal(op->getOperandTypes(), op->getResultTypes())) {
      op->replaceAllUsesWith(op->getOperands());
      op->erase();
    }
  });
}
