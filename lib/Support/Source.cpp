//===- Source.cpp - Reading input files -----------------------------------===//

#include "warp/Support/Source.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/raw_ostream.h"

using namespace mlir;
using namespace mlir::warp;

std::optional<size_t> warp::findExcessNesting(StringRef text) {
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
        return i;
    } else if (StringRef(")]}>").contains(c) && depth > 0) {
      --depth;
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
  if (std::optional<size_t> offset = findExcessNesting(text)) {
    StringRef before = text.take_front(*offset);
    errors << path << ":" << before.count('\n') + 1 << ":"
           << *offset - before.rfind('\n')
           << ": error: brackets nest deeper than the limit of "
           << maxSourceNesting << "\n";
    return nullptr;
  }
  return buffer;
}
