//===- Payload.h - Packing values into 32-bit words -------------*- C++ -*-===//

#ifndef WARP_LIB_CONVERSION_SELECT_PAYLOAD_H
#define WARP_LIB_CONVERSION_SELECT_PAYLOAD_H

#include "Emitter.h"

namespace mlir::warp {

/// Packs the bits of `values` into the fewest `i32` words. Spare bits are zero,
/// so equal values give equal words.
Values packWords(Emitter &emit, ValueRange values);

/// Undoes `packWords`.
Values unpackWords(Emitter &emit, ValueRange words, TypeRange types);

/// Applies `move` to the words of `values`, which it gets all at once.
inline Values moveAsWords(Emitter &emit, ValueRange values,
                          function_ref<Values(ValueRange)> move) {
  return unpackWords(emit, move(packWords(emit, values)), values.getTypes());
}

/// The bits of an integer, index or float, as an integer.
Value getBits(Emitter &emit, Value scalar);

/// Undoes `getBits`.
Value fromBits(Emitter &emit, Value bits, Type scalar);

/// The scalars of `value` in order, and back.
Values getScalars(Emitter &emit, Value value);
Value fromScalars(Emitter &emit, ArrayRef<Value> scalars, Type type);

/// Whether `type` is two 16-bit numbers, which chips compute on in one word.
bool isPackedPair(Type type);

} // namespace mlir::warp

#endif // WARP_LIB_CONVERSION_SELECT_PAYLOAD_H
