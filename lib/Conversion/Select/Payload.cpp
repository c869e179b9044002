//===- Payload.cpp - Packing values into 32-bit words ---------------------===//

#include "Payload.h"

#include "LaneTarget.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::warp;

static constexpr unsigned wordBits = 32;

static unsigned countBits(Type scalar) {
  return scalar.isIndex() ? 64 : scalar.getIntOrFloatBitWidth();
}

Value warp::getBits(Emitter &emit, Value scalar) {
  Type type = emit.getIntegerType(countBits(scalar.getType()));
  if (isa<FloatType>(scalar.getType()))
    return emit.createOrFold<arith::BitcastOp>(type, scalar);
  return emit.resize(scalar, type);
}

Value warp::fromBits(Emitter &emit, Value bits, Type scalar) {
  if (isa<FloatType>(scalar))
    return emit.createOrFold<arith::BitcastOp>(scalar, bits);
  return emit.resize(bits, scalar);
}

//===----------------------------------------------------------------------===//
// Aggregates and their scalars
//===----------------------------------------------------------------------===//

/// The types of the elements of a vector, array or struct; none for a scalar.
static SmallVector<Type> getMemberTypes(Type type) {
  if (auto vector = dyn_cast<VectorType>(type))
    return SmallVector<Type>(vector.getNumElements(), vector.getElementType());
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type))
    return SmallVector<Type>(array.getNumElements(), array.getElementType());
  if (auto record = dyn_cast<LLVM::LLVMStructType>(type))
    return SmallVector<Type>(record.getBody());
  return {};
}

static SmallVector<int64_t> getPosition(Type aggregate, int64_t index) {
  if (auto vector = dyn_cast<VectorType>(aggregate))
    return delinearize(index, computeStrides(vector.getShape()));
  return {index};
}

static void appendScalarTypes(Type type, SmallVectorImpl<Type> &scalars) {
  if (type.isIntOrIndexOrFloat())
    scalars.push_back(type);
  for (Type member : getMemberTypes(type))
    appendScalarTypes(member, scalars);
}

static void appendScalars(Emitter &emit, Value value, Values &scalars) {
  Type type = value.getType();
  if (type.isIntOrIndexOrFloat())
    scalars.push_back(value);
  for (size_t index : llvm::seq(getMemberTypes(type).size())) {
    SmallVector<int64_t> position = getPosition(type, index);
    appendScalars(
        emit,
        isa<VectorType>(type)
            ? emit.createOrFold<vector::ExtractOp>(value, position)
            : emit.createOrFold<LLVM::ExtractValueOp>(value, position),
        scalars);
  }
}

/// Builds a value of `type` from the first of `scalars`, and drops those.
static Value takeValue(Emitter &emit, Type type, ArrayRef<Value> &scalars) {
  if (type.isIntOrIndexOrFloat())
    return scalars.consume_front();
  bool isVector = isa<VectorType>(type);
  Value aggregate =
      isVector ? Value(arith::ConstantOp::create(emit, emit.getZeroAttr(type)))
               : LLVM::PoisonOp::create(emit, type);
  for (auto [index, memberType] : llvm::enumerate(getMemberTypes(type))) {
    Value member = takeValue(emit, memberType, scalars);
    SmallVector<int64_t> position = getPosition(type, index);
    aggregate =
        isVector
            ? Value(vector::InsertOp::create(emit, member, aggregate, position))
            : LLVM::InsertValueOp::create(emit, aggregate, member, position);
  }
  return aggregate;
}

Values warp::getScalars(Emitter &emit, Value value) {
  Values scalars;
  appendScalars(emit, value, scalars);
  return scalars;
}

Value warp::fromScalars(Emitter &emit, ArrayRef<Value> scalars, Type type) {
  return takeValue(emit, type, scalars);
}

bool warp::isPackedPair(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector && vector.getShape() == ArrayRef<int64_t>{2} &&
         countBits(vector.getElementType()) == 16;
}

//===----------------------------------------------------------------------===//
// Scalars and their words
//===----------------------------------------------------------------------===//

namespace {
/// A run of bits that lies in one scalar and in one word.
struct Piece {
  unsigned scalar, scalarBit;
  unsigned word, wordBit;
  unsigned bits;
};
} // namespace

/// Lays scalars end to end. Those with the roundest sizes go first, so that
/// ordinary types never straddle two words.
static SmallVector<Piece> layOut(ArrayRef<Type> scalars) {
  auto order = llvm::to_vector(llvm::seq<unsigned>(scalars.size()));
  auto sortKey = [&](unsigned scalar) {
    return std::pair(-llvm::countr_zero(countBits(scalars[scalar])), scalar);
  };
  llvm::sort(order,
             [&](unsigned a, unsigned b) { return sortKey(a) < sortKey(b); });
  SmallVector<Piece> pieces;
  unsigned end = 0;
  for (unsigned scalar : order) {
    for (unsigned bit = 0, size = countBits(scalars[scalar]); bit < size;) {
      unsigned bits = std::min(size - bit, wordBits - end % wordBits);
      pieces.push_back({scalar, bit, end / wordBits, end % wordBits, bits});
      bit += bits;
      end += bits;
    }
  }
  return pieces;
}

static void orInto(Emitter &emit, Value &target, Value bits) {
  target = target ? emit.bitOr(target, bits) : bits;
}

/// Reads `parts` as one value of `type`. With shifts and ors in place of the
/// cast, LLVM would take the arithmetic on the value apart.
static Value castParts(Emitter &emit, ValueRange parts, Type type) {
  Value vector = vector::FromElementsOp::create(
      emit, VectorType::get(parts.size(), parts[0].getType()), parts);
  if (auto result = dyn_cast<VectorType>(type))
    return vector::BitCastOp::create(emit, result, vector);
  Value whole =
      vector::BitCastOp::create(emit, VectorType::get(1, type), vector);
  return vector::ExtractOp::create(emit, whole, 0);
}

Values warp::packWords(Emitter &emit, ValueRange values) {
  if (emit.target.optimizes && values.size() == 1 &&
      isPackedPair(values[0].getType())) {
    Value word =
        vector::BitCastOp::create(emit, VectorType::get(1, emit.getI32Type()),
                                  emit.target.freeze(emit, values[0]));
    return {vector::ExtractOp::create(emit, word, 0)};
  }
  Values scalars;
  for (Value value : values)
    appendScalars(emit, value, scalars);
  SmallVector<Piece> pieces =
      layOut(llvm::to_vector(ValueRange(scalars).getTypes()));

  Values words(pieces.back().word + 1);
  for (const Piece &piece : pieces) {
    Value bits =
        emit.shr(getBits(emit, scalars[piece.scalar]), piece.scalarBit);
    // An undefined member must not spoil the others in its word.
    if (piece.bits < wordBits && scalars.size() > 1)
      bits = emit.target.freeze(emit, bits);
    orInto(emit, words[piece.word],
           emit.shl(emit.resize(bits, emit.getI32Type()), piece.wordBit));
  }
  return words;
}

Values warp::unpackWords(Emitter &emit, ValueRange words, TypeRange types) {
  if (emit.target.optimizes && types.size() == 1 &&
      (isPackedPair(types[0]) || types[0].isInteger(64)))
    return {castParts(emit, words, types[0])};
  SmallVector<Type> scalarTypes;
  for (Type type : types)
    appendScalarTypes(type, scalarTypes);

  // A piece ends with its word or with its scalar, so no masking is needed.
  Values scalars(scalarTypes.size());
  for (const Piece &piece : layOut(scalarTypes)) {
    Type type = emit.getIntegerType(countBits(scalarTypes[piece.scalar]));
    Value bits = emit.resize(emit.shr(words[piece.word], piece.wordBit), type);
    orInto(emit, scalars[piece.scalar], emit.shl(bits, piece.scalarBit));
  }
  for (auto [scalar, type] : llvm::zip_equal(scalars, scalarTypes))
    scalar = fromBits(emit, scalar, type);

  Values values;
  ArrayRef<Value> rest = scalars;
  for (Type type : types)
    values.push_back(takeValue(emit, type, rest));
  return values;
}
