//===- SelectionRules.h - The record of what selection did ------*- C++ -*-===//

#ifndef WARP_LIB_CONVERSION_SELECTIONRULES_H
#define WARP_LIB_CONVERSION_SELECTIONRULES_H

#include <cstdint>
#include <set>

namespace mlir::warp {

enum class SelectionRule : uint8_t {
#define WARP_RULE(Name, text) Name,
#include "SelectionRules.def"
};
using SelectionRules = std::set<SelectionRule>;

} // namespace mlir::warp

#endif // WARP_LIB_CONVERSION_SELECTIONRULES_H
