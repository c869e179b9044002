//===- MemoryOps.cpp - Loads, stores and atomics --------------------------===//

#include "Descriptor.h"
#include "Lanewise.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "warp/Dialect/WarpTypes.h"

using namespace mlir;
using namespace mlir::warp;
using namespace mlir::warp::sim;

namespace {
/// The bytes of one scalar.
struct Address {
  Buffer *buffer;
  uint64_t offset;
};

/// Where an op reads or writes the scalars of one value.
class Access {
public:
  Access(Translator &t, Value memref, ValueRange indices, Type valueType)
      : view(t, memref), indices(t.get(indices)), inputs(view.flatten()) {
    auto type = cast<MemRefType>(memref.getType());
    inputs.append(this->indices);
    elementBytes = getElementBytes(type);
    scalarBytes = getScalarBytes(getElementTypeOrSelf(valueType));
    if (valueType == type.getElementType())
      return;

    // A vector of several elements extends along the innermost dimensions.
    ArrayRef<int64_t> shape = cast<VectorType>(valueType).getShape();
    size_t rank = indices.size();
    for (; shape.size() > rank; shape = shape.drop_front())
      if (shape.front() != 1)
        t.refuse("accesses a vector of more dimensions than its memref");
    SmallVector<int64_t> strides = computeStrides(shape);
    for (int64_t i = 0, count = computeProduct(shape); i < count; ++i) {
      shifts.append(rank - shape.size(), 0);
      llvm::append_range(shifts, delinearize(i, strides));
    }
  }

  /// Calls `visit(lane, address)` on scalar `element` of each of `lanes`.
  template <typename Visit>
  LogicalResult forEach(Warp &warp, LaneMask lanes, size_t element,
                        bool isWrite, Visit visit) const {
    if (failed(warp.requireDefined(inputs, lanes, "takes its address from")))
      return failure();
    for (unsigned lane : LanesOf(lanes)) {
      std::optional<Address> address = locate(warp, lane, element);
      if (!address)
        return reportOutOfBounds(warp, lanes, element);
      if (isWrite && address->buffer->isConstant())
        return warp.report(lanes,
                           "writes to a constant or a read-only argument");
      visit(lane, *address);
    }
    return success();
  }

  LogicalResult load(Warp &warp, LaneMask lanes, size_t element,
                     Scalar result) const {
    warp.block.statistics.loads += llvm::popcount(lanes);
    return forEach(
        warp, lanes, element, /*isWrite=*/false,
        [&](unsigned lane, Address at) {
          std::optional<Bits> value = at.buffer->load(at.offset, scalarBytes);
          warp.write(result, lane, value.value_or(0), value.has_value());
        });
  }

  LogicalResult store(Warp &warp, LaneMask lanes, size_t element,
                      Scalar value) const {
    warp.block.statistics.stores += llvm::popcount(lanes);
    if (failed(warp.requireDefined(value, lanes, "stores")))
      return failure();
    return forEach(
        warp, lanes, element, /*isWrite=*/true, [&](unsigned lane, Address at) {
          at.buffer->store(at.offset, scalarBytes, warp.read(value, lane));
        });
  }

private:
  uint64_t getIndex(Warp &warp, unsigned lane, size_t element,
                    size_t dimension) const {
    return warp.word(indices[dimension], lane) +
           (shifts.empty() ? 0 : shifts[element * indices.size() + dimension]);
  }

  /// Nothing if the scalar is outside the memref, or outside its buffer.
  std::optional<Address> locate(Warp &warp, unsigned lane,
                                size_t element) const {
    uint64_t position = warp.word(view.offset, lane);
    for (size_t i = 0; i < indices.size(); ++i) {
      uint64_t index = getIndex(warp, lane, element, i);
      if (index >= warp.word(view.sizes[i], lane))
        return std::nullopt;
      position += index * warp.word(view.strides[i], lane);
    }
    uint64_t offset = warp.word(view.base, lane) + position * elementBytes +
                      (shifts.empty() ? element * scalarBytes : 0);
    Buffer *buffer = warp.findBuffer(warp.word(view.buffer, lane));
    if (!buffer || position + maxArrayBytes > 2 * maxArrayBytes ||
        offset > buffer->size() || scalarBytes > buffer->size() - offset)
      return std::nullopt;
    return Address{buffer, offset};
  }

  LogicalResult reportOutOfBounds(Warp &warp, LaneMask lanes,
                                  size_t element) const {
    lanes = filterLanes(
        lanes, [&](unsigned lane) { return !locate(warp, lane, element); });
    unsigned lane = firstLane(lanes);
    if (!warp.findBuffer(warp.word(view.buffer, lane)))
      return warp.report(lanes, "uses private memory after its scope ended");

    std::string message = "is out of bounds: lane " + std::to_string(lane);
    llvm::raw_string_ostream os(message);
    auto dimensions = llvm::seq(indices.size());
    bool isInView = true;
    os << " accesses [";
    llvm::interleaveComma(dimensions, os, [&](size_t i) {
      uint64_t index = getIndex(warp, lane, element, i);
      isInView &= index < warp.word(view.sizes[i], lane);
      os << static_cast<int64_t>(index);
    });
    os << "] of a memref of size [";
    llvm::interleaveComma(dimensions, os, [&](size_t i) {
      os << warp.word(view.sizes[i], lane);
    });
    os << (isInView ? "] that reaches outside its buffer" : "]");
    return warp.report(lanes, message);
  }

  Descriptor view;
  Scalars indices;
  /// All scalars that the address depends on.
  Scalars inputs;
  uint64_t elementBytes;
  unsigned scalarBytes;
  /// What each scalar adds to each index. Empty if the value is one element.
  SmallVector<int64_t> shifts;
};
} // namespace

/// The active lanes that access scalar `element` under an optional `mask`.
static FailureOr<LaneMask> getEnabledLanes(Warp &warp, ArrayRef<Scalar> mask,
                                           size_t element) {
  if (mask.empty())
    return warp.active;
  if (failed(warp.requireDefined(mask[element], warp.active, "is masked by")))
    return failure();
  return warp.whereTrue(mask[element]);
}

/// Emits the access of each scalar of `value`, or of those that `mask` enables.
static void emitAccess(Translator &t, decltype(&Access::load) move,
                       Value memref, ValueRange indices, Value value,
                       ValueRange mask = {}) {
  t.emit([move, access = Access(t, memref, indices, value.getType()),
          scalars = t.get(value), mask = t.get(mask)](Warp &warp) {
    for (auto [element, scalar] : llvm::enumerate(scalars)) {
      FailureOr<LaneMask> lanes = getEnabledLanes(warp, mask, element);
      if (failed(lanes) ||
          failed((access.*move)(warp, *lanes, element, scalar)))
        return failure();
    }
    return success();
  });
}

/// Runs a read-modify-write of `result` one lane at a time, lowest first.
/// `emitUpdate` gives the new value from the old one.
static void emitAtomic(Translator &t, Value memref, ValueRange indices,
                       Value result, function_ref<Scalar(Scalar)> emitUpdate) {
  Access access(t, memref, indices, result.getType());
  Scalar old = t.defineScalar(result);
  Scalar updated;
  Label update = t.emitSubroutine([&] { updated = emitUpdate(old); });
  // One instruction, so that no other warp has its turn in between.
  t.emit([=](Warp &warp) {
    for (unsigned lane : LanesOf(warp.active))
      if (failed(access.load(warp, laneBit(lane), 0, old)) ||
          warp.runSubroutine(update, laneBit(lane)) == Status::Fault ||
          failed(access.store(warp, laneBit(lane), 0, updated)))
        return failure();
    return success();
  });
}

static warp::CombiningKind getCombiningKind(arith::AtomicRMWKind kind) {
  using Kind = arith::AtomicRMWKind;
  switch (kind) {
  case Kind::addf:
  case Kind::addi:
    return CombiningKind::Add;
  case Kind::mulf:
  case Kind::muli:
    return CombiningKind::Mul;
  case Kind::maximumf:
    return CombiningKind::MaximumF;
  case Kind::maxnumf:
    return CombiningKind::MaxNumF;
  case Kind::maxs:
    return CombiningKind::MaxSI;
  case Kind::maxu:
    return CombiningKind::MaxUI;
  case Kind::minimumf:
    return CombiningKind::MinimumF;
  case Kind::minnumf:
    return CombiningKind::MinNumF;
  case Kind::mins:
    return CombiningKind::MinSI;
  case Kind::minu:
    return CombiningKind::MinUI;
  case Kind::andi:
    return CombiningKind::And;
  case Kind::ori:
    return CombiningKind::Or;
  default:
    return CombiningKind::Xor;
  }
}

static void translateAtomic(Translator &t, memref::AtomicRMWOp op) {
  Scalar value = t.getScalar(op.getValue());
  emitAtomic(
      t, op.getMemref(), op.getIndices(), op.getResult(), [&](Scalar old) {
        if (op.getKind() == arith::AtomicRMWKind::assign)
          return value;
        return emitCombine(
            t, getCombineFn(getCombiningKind(op.getKind()), op.getType()), old,
            value);
      });
}

static void translateGenericAtomic(Translator &t,
                                   memref::GenericAtomicRMWOp op) {
  emitAtomic(t, op.getMemref(), op.getIndices(), op.getResult(),
             [&](Scalar old) {
               t.bind(op.getCurrentValue(), old);
               Scalars yielded = t.translateBody(op.getRegion());
               return yielded.empty() ? old : yielded.front();
             });
}

void sim::addMemoryOps(OpTable &table) {
  table.add<memref::LoadOp, vector::LoadOp>([](Translator &t, Operation *op) {
    t.define(op->getResult(0));
    emitAccess(t, &Access::load, op->getOperand(0),
               op->getOperands().drop_front(), op->getResult(0));
  });
  table.add<memref::StoreOp, vector::StoreOp>([](Translator &t, Operation *op) {
    emitAccess(t, &Access::store, op->getOperand(1),
               op->getOperands().drop_front(2), op->getOperand(0));
  });
  table.add<vector::MaskedLoadOp>([](Translator &t, vector::MaskedLoadOp op) {
    t.emitCopy(t.define(op.getResult()), t.get(op.getPassThru()));
    emitAccess(t, &Access::load, op.getBase(), op.getIndices(), op.getResult(),
               op.getMask());
  });
  table.add<vector::MaskedStoreOp>([](Translator &t, vector::MaskedStoreOp op) {
    emitAccess(t, &Access::store, op.getBase(), op.getIndices(),
               op.getValueToStore(), op.getMask());
  });
  table.add<memref::AtomicRMWOp>(translateAtomic);
  table.add<memref::GenericAtomicRMWOp>(translateGenericAtomic);
}
