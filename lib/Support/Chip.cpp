//===- Chip.cpp - What the compiler knows about each GPU ------------------===//

#include "warp/Support/Chip.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::warp;

static constexpr Chip nvidia(StringRef name, unsigned features,
                             unsigned ptxVersion) {
  return {name, Vendor::NVIDIA, 32, 32, features, ptxVersion};
}

static constexpr Chip cdna(StringRef name) {
  return {name, Vendor::AMD, 64, 64, Chip::WaveDpp, 0};
}

static constexpr Chip rdna3(StringRef name) {
  return {name, Vendor::AMD, 32, 64, Chip::RowXor | Chip::HalfWavePermute, 0};
}

ArrayRef<Chip> warp::getChips() {
  // Code for a name that ends in `a` runs on no later chip.
  constexpr unsigned allRedux = Chip::Redux | Chip::ReduxFloat;
  static constexpr Chip chips[] = {nvidia("sm_75", 0, 80),
                                   nvidia("sm_80", Chip::Redux, 80),
                                   nvidia("sm_86", Chip::Redux, 80),
                                   nvidia("sm_87", Chip::Redux, 80),
                                   nvidia("sm_89", Chip::Redux, 80),
                                   nvidia("sm_90", Chip::Redux, 80),
                                   nvidia("sm_100", Chip::Redux, 86),
                                   nvidia("sm_100a", allRedux, 86),
                                   nvidia("sm_103", Chip::Redux, 88),
                                   nvidia("sm_103a", allRedux, 88),
                                   nvidia("sm_110", Chip::Redux, 90),
                                   nvidia("sm_120", Chip::Redux, 87),
                                   cdna("gfx90a"),
                                   cdna("gfx942"),
                                   rdna3("gfx1100")};
  return chips;
}

llvm::Expected<Chip> warp::lookUpChip(StringRef name) {
  SmallVector<StringRef> names;
  for (const Chip &chip : getChips()) {
    if (chip.name == name)
      return chip;
    names.push_back(chip.name);
  }
  return llvm::createStringError("unknown chip '" + name + "'; the chips are " +
                                 llvm::join(names, ", "));
}
