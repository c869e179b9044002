//===- Descriptor.h - The scalars of a memref -------------------*- C++ -*-===//

#ifndef WARP_LIB_SIMULATOR_DESCRIPTOR_H
#define WARP_LIB_SIMULATOR_DESCRIPTOR_H

#include "Translator.h"

namespace mlir::warp::sim {

/// A memref value, in the order of `DescriptorField`.
struct Descriptor {
  Descriptor() = default;
  Descriptor(Translator &t, Value memref) {
    Scalars fields = t.get(memref);
    size_t rank = (fields.size() - FirstSize) / 2;
    buffer = fields[BufferId];
    base = fields[Base];
    offset = fields[Offset];
    sizes = Scalars(ArrayRef(fields).slice(FirstSize, rank));
    strides = Scalars(ArrayRef(fields).take_back(rank));
  }

  Scalars flatten() const {
    Scalars fields = {buffer, base, offset};
    fields.append(sizes);
    fields.append(strides);
    return fields;
  }

  Scalar buffer;
  Scalar base;
  Scalar offset;
  Scalars sizes;
  Scalars strides;
};

/// The bytes of one element of a memref: a scalar or a vector.
inline uint64_t getElementBytes(MemRefType type) {
  Type element = type.getElementType();
  return flattenType(element)->size() *
         getScalarBytes(getElementTypeOrSelf(element));
}

} // namespace mlir::warp::sim

#endif // WARP_LIB_SIMULATOR_DESCRIPTOR_H
