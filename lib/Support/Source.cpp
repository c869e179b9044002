//===- Source.cpp - Reading input files -----------------------------------===//

#include "warp/Support/Source.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/raw_ostream.h"

using namespace mlir;
using namespace mlir::warp;

/// The largest result number, as in `%x#3`, and count of workgroup buffers.
/// MLIR allocates or indexes by these.
static constexpr unsigned maxCount = 65535;

static bool startsWithLargeCount(StringRef text) {
  StringRef word = text.take_while(llvm::isAlnum);
  APInt number;
  return !word.getAsInteger(word.starts_with("0x") ? 0 : 10, number) &&
         number.ugt(maxCount);
}

static bool isInName(char c) {
  return llvm::isAlnum(c) || StringRef("_$.-!#%@").contains(c);
}

/// Why MLIR 22 would crash on the start of `text`, if it would.
static std::optional<std::string> findCrash(StringRef text) {
  auto consume = [&](StringRef token) {
    bool found = text.consume_front(token);
    text = text.ltrim();
    return found;
  };
  if (text.consume_front("#") && startsWithLargeCount(text))
    return "a result number is at most " + std::to_string(maxCount);
  if (consume("array") && consume("<") && consume("index"))
    return "a dense array cannot hold 'index'; use 'i64'";
  if (consume("workgroup_attributions") && consume("=") &&
      (consume("-") || startsWithLargeCount(text)))
    return "'workgroup_attributions' is from 0 to " + std::to_string(maxCount);
  return std::nullopt;
}

std::optional<Hazard> warp::findHazard(StringRef text) {
  unsigned depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    char c = text[i];
    if (c == '"') {
      for (++i; i < text.size() && text[i] != '"' && text[i] != '\n'; ++i)
        i += text[i] == '\\';
    } else if (text.substr(i, 2) == "//") {
      i = std::min(text.find_first_of("\r\n", i), text.size());
    } else if (text.substr(i, 2) == "->" || text.substr(i, 2) == "<=") {
      ++i;
    } else if (StringRef("([{<").contains(c)) {
      if (++depth > maxSourceNesting)
        return Hazard{i, "brackets nest deeper than the limit of " +
                             std::to_string(maxSourceNesting)};
    } else if (StringRef(")]}>").contains(c) && depth > 0) {
      --depth;
    } else if (i && ((c == '#' && isInName(text[i - 1])) ||
                     ((c == 'a' || c == 'w') && !isInName(text[i - 1])))) {
      if (std::optional<std::string> reason = findCrash(text.drop_front(i)))
        return Hazard{i, *reason};
    }
  }
  return std::nullopt;
}

static constexpr StringLiteral tooLarge =
    "the file is larger than the limit of 1 GiB";

static std::nullptr_t refuse(StringRef path, const Twine &reason,
                             raw_ostream &errors) {
  errors << path << ": error: " << reason << "\n";
  return nullptr;
}

std::unique_ptr<llvm::MemoryBuffer> warp::readSource(StringRef path,
                                                     raw_ostream &errors) {
  uint64_t bytes = 0;
  if (path != "-" && !llvm::sys::fs::file_size(path, bytes) &&
      bytes > maxSourceBytes)
    return refuse(path, tooLarge, errors);

  auto opened = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!opened)
    return refuse(path, "cannot read the file: " + opened.getError().message(),
                  errors);
  return checkSource(std::move(*opened), errors);
}

std::unique_ptr<llvm::MemoryBuffer>
warp::checkSource(std::unique_ptr<llvm::MemoryBuffer> buffer,
                  raw_ostream &errors) {
  std::string path = buffer->getBufferIdentifier().str();
  if (buffer->getBufferSize() > maxSourceBytes)
    return refuse(path, tooLarge, errors);
  if (isBytecode(*buffer))
    return buffer;

  StringRef text = buffer->getBuffer();
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    return refuse(path, "the file is UTF-16; save it as UTF-8", errors);
  if (text.consume_front(byteOrderMark))
    buffer = llvm::MemoryBuffer::getMemBufferCopy(text, path);

  text = buffer->getBuffer();
  if (std::optional<Hazard> hazard = findHazard(text)) {
    StringRef before = text.take_front(hazard->offset);
    errors << path << ":" << before.count('\n') + 1 << ":"
           << hazard->offset - before.rfind('\n')
           << ": error: " << hazard->reason << "\n";
    return nullptr;
  }
  return buffer;
}
