//===- Mutants.h - Damaged input --------------------------------*- C++ -*-===//

#ifndef WARP_TOOLS_FUZZ_MUTANTS_H
#define WARP_TOOLS_FUZZ_MUTANTS_H

#include "Tally.h"
#include "Workbench.h"

namespace mlir::warp::fuzz {

/// Takes a generated program or one of the valid modules of `corpus`, in custom
/// form, generic form or bytecode, and damages it.
std::string makeMutant(Workbench &bench, ArrayRef<std::string> corpus,
                       uint64_t seed, uint64_t number);

/// Takes `mutant` through the parser, verifiers, printer and passes for as far
/// as it gets. Any error will do; the test is that this returns.
void compileMutant(Workbench &bench, StringRef mutant, Tally &tally);

} // namespace mlir::warp::fuzz

#endif // WARP_TOOLS_FUZZ_MUTANTS_H
