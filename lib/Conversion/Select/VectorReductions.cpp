//===- VectorReductions.cpp - Several reductions at once ------------------===//
//
// Both lanes of a pair would compute the same sum of each value. Transposed,
// each lane computes half of the sums, so every step halves the values that a
// lane holds. The tree over lane numbers stays the same, and so do the bits.
//
//===----------------------------------------------------------------------===//

#include "Collectives.h"
#include "Payload.h"

using namespace mlir;
using namespace mlir::warp;

static Values reduceTransposed(Emitter &emit, const Group &group,
                               const Combiner &combiner, Values items) {
  emit.use(SelectionRule::ReduceTransposed);
  unsigned count = items.size();
  auto addPartner = [&](Value kept, Value given, unsigned step) {
    Source partner =
        Source::ofPattern(emit, ShuffleMode::Xor, emit.i32(step), emit.width);
    return combiner.combine(emit, emitRead(emit, group, given, partner),
                            kept)[0];
  };

  unsigned step = 1;
  for (; items.size() > 1; step *= 2) {
    Value isUpper = emit.isInUpperRun(step);
    Values halved;
    for (size_t index = 0; index < items.size(); index += 2) {
      Value even = items[index];
      Value odd = items[std::min(index + 1, items.size() - 1)];
      Value kept = emit.select(isUpper, odd, even);
      halved.push_back(addPartner(kept, emit.select(isUpper, even, odd), step));
    }
    items = halved;
  }

  // Now lane i has item i of its run of `step` lanes. The totals are fetched
  // from the last such run of each `reach`, so only that one must get them.
  unsigned reach = std::min(group.span, maxTransposed);
  unsigned holders = reach - step;
  Value total = items[0];
  for (; step < reach; step *= 2) {
    Values lower = moveAsWords(emit, total, [&](ValueRange words) {
      return emit.target.readLowerRun(emit, group, words, step);
    });
    total = combiner.combine(emit, lower, total)[0];
  }
  for (; step < group.span; step *= 2)
    total = addPartner(total, total, step);

  return llvm::map_to_vector<4>(llvm::seq(count), [&](unsigned index) {
    Value position = emit.i32(holders + index);
    return emitRead(
        emit, group, total,
        Source::ofPattern(emit, ShuffleMode::Index, position, reach))[0];
  });
}

Values warp::emitVectorReduce(Emitter &emit, const Group &group,
                              const Combiner &combiner, Value vector) {
  auto type = cast<VectorType>(vector.getType());
  Type element = type.getElementType();
  // Small elements and bitwise kinds do better packed into words.
  bool isHalf = !element.isIndex() && element.getIntOrFloatBitWidth() == 16;
  if (!group.isRun() || combiner.isBitwise() || isPackedPair(type) ||
      (isHalf ? type.getNumElements() % 2 != 0
              : !element.isIndex() && element.getIntOrFloatBitWidth() < 32))
    return {};

  Values items = getScalars(emit, vector);
  if (isHalf) {
    Values scalars = std::exchange(items, {});
    for (size_t index = 0; index < scalars.size(); index += 2)
      items.push_back(fromScalars(emit, ArrayRef(scalars).slice(index, 2),
                                  VectorType::get(2, element)));
  }

  Values scalars;
  for (ArrayRef<Value> rest = items; !rest.empty();) {
    unsigned count = emit.target.countTransposed(
        group, combiner, rest[0].getType(), rest.size());
    Values totals = count > 1 ? reduceTransposed(emit, group, combiner,
                                                 Values(rest.take_front(count)))
                              : emitReduce(emit, group, combiner, rest[0]);
    for (Value total : totals)
      scalars.append(getScalars(emit, total));
    rest = rest.drop_front(count);
  }
  return {fromScalars(emit, scalars, type)};
}
