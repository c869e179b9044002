//===- Chip.h - What the compiler knows about each GPU ----------*- C++ -*-===//

#ifndef WARP_SUPPORT_CHIP_H
#define WARP_SUPPORT_CHIP_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>

namespace mlir::warp {

enum class Vendor : uint8_t { NVIDIA, AMD };

/// The one description of a target that drives instruction selection.
struct Chip {
  enum Feature : uint8_t {
    /// NVIDIA: `redux.sync` on 32-bit integers.
    Redux = 1 << 0,
    /// AMD: the DPP controls `row_bcast`, `wave_shl` and `wave_shr`.
    WaveDpp = 1 << 1,
    /// AMD: the DPP control `row_xmask`, and `v_permlanex16`.
    RowXor = 1 << 2,
    /// AMD: `ds_bpermute` stays within each half of a 64-lane wave.
    HalfWavePermute = 1 << 3,
    /// NVIDIA: `redux.sync` gives the minimum and maximum of `f32`.
    ReduxFloat = 1 << 4,
  };

  StringRef name;
  Vendor vendor;
  /// The width used unless the module or the user asks for the other one.
  unsigned defaultWidth;
  /// The largest width; a chip runs `defaultWidth` and `maxWidth` lanes.
  unsigned maxWidth;
  unsigned features;
  /// NVIDIA: the PTX ISA version to write, times ten.
  unsigned ptxVersion;

  bool has(Feature feature) const { return features & feature; }
  bool runsWidth(unsigned width) const {
    return width == defaultWidth || width == maxWidth;
  }
};

ArrayRef<Chip> getChips();

/// Finds a chip by name. The error lists the known ones.
llvm::Expected<Chip> lookUpChip(StringRef name);

} // namespace mlir::warp

#endif // WARP_SUPPORT_CHIP_H
