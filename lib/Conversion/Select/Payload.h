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

} // namespace mlir::warp

#endif // WARP_LIB_CONVERSION_SELECT_PAYLOAD_H
