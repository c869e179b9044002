//===- Source.h - Reading input files ---------------------------*- C++ -*-===//

#ifndef WARP_SUPPORT_SOURCE_H
#define WARP_SUPPORT_SOURCE_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/MemoryBuffer.h"

#include <memory>
#include <optional>

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace mlir::warp {

/// The largest input file, in bytes.
constexpr uint64_t maxSourceBytes = uint64_t(1) << 30;

/// The deepest nesting of brackets in text. MLIR's parser and passes recurse,
/// so deeper input would overflow the stack.
constexpr unsigned maxSourceNesting = 512;

/// What some editors put before UTF-8 text.
constexpr StringLiteral byteOrderMark = "\xEF\xBB\xBF";

/// Text that would crash MLIR's parser or verifier.
struct Hazard {
  size_t offset;
  std::string reason;
};

/// The first such text, if there is any: a bracket that nests too deep, or one
/// of the few forms that MLIR 22 acts on before it checks them.
std::optional<Hazard> findHazard(StringRef text);

/// Reads MLIR text or bytecode from `path` ("-" is standard input), without a
/// byte order mark. If the file is unreadable or past the limits, prints why to
/// `errors` and returns null.
std::unique_ptr<llvm::MemoryBuffer> readSource(StringRef path,
                                               raw_ostream &errors);

/// The same for a tool that has started no threads yet. It first reads bytecode
/// in a child process, since MLIR's reader may crash or hang on a damaged file.
std::unique_ptr<llvm::MemoryBuffer> readSource(StringRef path,
                                               const DialectRegistry &registry,
                                               raw_ostream &errors);

/// The first form for a `buffer` in memory, which messages name by its
/// identifier.
std::unique_ptr<llvm::MemoryBuffer>
checkSource(std::unique_ptr<llvm::MemoryBuffer> buffer, raw_ostream &errors);

} // namespace mlir::warp

#endif // WARP_SUPPORT_SOURCE_H
