//===- Combiner.cpp - The operation of a reduction or scan ----------------===//

#include "Combiner.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::warp;

static arith::AtomicRMWKind getArithKind(CombiningKind kind, bool isFloat) {
  using arith::AtomicRMWKind;
  switch (kind) {
  case CombiningKind::Add:
    return isFloat ? AtomicRMWKind::addf : AtomicRMWKind::addi;
  case CombiningKind::Mul:
    return isFloat ? AtomicRMWKind::mulf : AtomicRMWKind::muli;
  case CombiningKind::MinUI:
    return AtomicRMWKind::minu;
  case CombiningKind::MinSI:
    return AtomicRMWKind::mins;
  case CombiningKind::MinNumF:
    return AtomicRMWKind::minnumf;
  case CombiningKind::MaxUI:
    return AtomicRMWKind::maxu;
  case CombiningKind::MaxSI:
    return AtomicRMWKind::maxs;
  case CombiningKind::MaxNumF:
    return AtomicRMWKind::maxnumf;
  case CombiningKind::And:
    return AtomicRMWKind::andi;
  case CombiningKind::Or:
    return AtomicRMWKind::ori;
  case CombiningKind::Xor:
    return AtomicRMWKind::xori;
  case CombiningKind::MinimumF:
    return AtomicRMWKind::minimumf;
  case CombiningKind::MaximumF:
    return AtomicRMWKind::maximumf;
  }
  llvm_unreachable("unknown combining kind");
}

static bool holdsFloats(Value value) {
  return isa<FloatType>(getElementTypeOrSelf(value));
}

static Value splat(Emitter &emit, Type type, TypedAttr scalar) {
  if (auto vector = dyn_cast<VectorType>(type))
    scalar = cast<TypedAttr>(DenseElementsAttr::get(vector, Attribute(scalar)));
  return arith::ConstantOp::create(emit, scalar);
}

// No step carries fast-math flags. LLVM could fuse it with the code that made
// this lane's value, and the two lanes of a pair would round differently.
Values Combiner::combine(Emitter &emit, ValueRange lower,
                         ValueRange higher) const {
  if (kind)
    return {arith::getReductionOp(getArithKind(*kind, holdsFloats(lower[0])),
                                  emit, emit.getLoc(), lower[0], higher[0])};
  IRMapping mapping;
  mapping.map(body->getArguments().take_front(lower.size()), lower);
  mapping.map(body->getArguments().drop_front(lower.size()), higher);
  auto strict = arith::FastMathFlagsAttr::get(emit.getContext(),
                                              arith::FastMathFlags::none);
  for (Operation &op : body->without_terminator())
    emit.clone(op, mapping)->walk([&](arith::ArithFastMathInterface copy) {
      copy->setAttr(copy.getFastMathAttrName(), strict);
    });
  return llvm::map_to_vector<4>(body->getTerminator()->getOperands(),
                                [&](Value v) { return mapping.lookup(v); });
}

Values Combiner::combineUnordered(Emitter &emit, ValueRange own,
                                  ValueRange other, Value otherIsLower) const {
  if (kind)
    return combine(emit, other, own);
  Values lower = emit.selectEach(otherIsLower, other, own);
  Values higher = emit.selectEach(otherIsLower, own, other);
  return combine(emit, lower, higher);
}

Values Combiner::onlyIf(Emitter &emit, Value condition, ValueRange own,
                        function_ref<Values()> combination) const {
  return kind ? emit.selectEach(condition, combination(), own)
              : emit.guard(condition, combination, own);
}

Values Combiner::prependIf(Emitter &emit, Value condition, ValueRange lower,
                           ValueRange own) const {
  return onlyIf(emit, condition, own,
                [&] { return combine(emit, lower, own); });
}

Value Combiner::getScanIdentity(Emitter &emit, Type type) const {
  return splat(emit, type,
               warp::getScanIdentity(*kind, getElementTypeOrSelf(type)));
}

Value Combiner::getNeutral(Emitter &emit, Value own) const {
  Type type = own.getType();
  if (!holdsFloats(own) || kind == CombiningKind::Mul)
    return getScanIdentity(emit, type);
  // 0.0 would change -0.0, and an infinity would replace a NaN.
  if (kind == CombiningKind::Add)
    return splat(emit, type, FloatAttr::get(getElementTypeOrSelf(type), -0.0));
  return own;
}
