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

Combiner::Combiner(CombiningOpInterface op)
    : kind(op.getKind()), flags(arith::FastMathFlags::none),
      body(kind ? nullptr : &op.getCombiner().front()) {
  if (auto given = op->getAttrOfType<arith::FastMathFlagsAttr>("fastmath"))
    flags = given.getValue();
}

bool Combiner::mayReorder(Type type) const {
  return kind &&
         (!isa<FloatType>(getElementTypeOrSelf(type)) || isFloatExtreme() ||
          bitEnumContainsAll(flags, arith::FastMathFlags::reassoc));
}

bool Combiner::isInvertible(Type type) const {
  return (kind == CombiningKind::Add || kind == CombiningKind::Xor) &&
         getElementTypeOrSelf(type).isIntOrIndex();
}

bool Combiner::isBitwise() const {
  return kind == CombiningKind::And || kind == CombiningKind::Or ||
         kind == CombiningKind::Xor;
}

bool Combiner::isFloatExtreme() const {
  return kind == CombiningKind::MinNumF || kind == CombiningKind::MaxNumF ||
         spreadsNaN();
}

bool Combiner::isMaximum() const {
  return kind == CombiningKind::MaxSI || kind == CombiningKind::MaxUI ||
         kind == CombiningKind::MaxNumF || kind == CombiningKind::MaximumF;
}

bool Combiner::spreadsNaN() const {
  return kind == CombiningKind::MinimumF || kind == CombiningKind::MaximumF;
}

bool Combiner::assumesNoNaN() const {
  return bitEnumContainsAll(flags, arith::FastMathFlags::nnan);
}

// No step that rounds carries fast-math flags. LLVM could fuse it with the code
// that made this lane's value, and the two lanes of a pair would disagree.
Values Combiner::combine(Emitter &emit, ValueRange lower,
                         ValueRange higher) const {
  if (isFloatExtreme() && assumesNoNaN()) {
    auto noNaN = arith::FastMathFlags::nnan;
    if (isMaximum())
      return {arith::MaxNumFOp::create(emit, lower[0], higher[0], noNaN)};
    return {arith::MinNumFOp::create(emit, lower[0], higher[0], noNaN)};
  }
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

Value Combiner::uncombine(Emitter &emit, Value total, Value part) const {
  return kind == CombiningKind::Add ? emit.sub(total, part)
                                    : emit.bitXor(total, part);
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
  return isFloatExtreme() ? own : getAbsent(emit, own.getType());
}

Value Combiner::getAbsent(Emitter &emit, Type type) const {
  // 0.0 would change -0.0, and an infinity would replace a NaN.
  Type element = getElementTypeOrSelf(type);
  if (isa<FloatType>(element) && kind == CombiningKind::Add)
    return splat(emit, type, FloatAttr::get(element, -0.0));
  if (isFloatExtreme() && !spreadsNaN() && !assumesNoNaN())
    return splat(
        emit, type,
        FloatAttr::get(
            element,
            APFloat::getQNaN(cast<FloatType>(element).getFloatSemantics())));
  return getScanIdentity(emit, type);
}

Value warp::isNumber(Emitter &emit, Value value) {
  return arith::CmpFOp::create(emit, arith::CmpFPredicate::ORD, value, value);
}
