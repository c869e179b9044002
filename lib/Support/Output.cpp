//===- Output.cpp - Writing output files ----------------------------------===//

#include "warp/Support/Output.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"

using namespace mlir;
namespace fs = llvm::sys::fs;

static std::error_code writeAll(llvm::raw_fd_ostream &stream,
                                StringRef contents) {
  stream << contents;
  stream.flush();
  std::error_code error = stream.error();
  stream.clear_error();
  return error;
}

static std::error_code writeInPlace(StringRef path, StringRef contents) {
  std::error_code error;
  llvm::raw_fd_ostream stream(path, error);
  return error ? error : writeAll(stream, contents);
}

static std::error_code writeAndRename(StringRef path, StringRef contents) {
  llvm::Expected<fs::TempFile> file = fs::TempFile::create(path + ".%%%%%%");
  if (!file)
    return llvm::errorToErrorCode(file.takeError());
  llvm::raw_fd_ostream stream(file->FD, /*shouldClose=*/false);
  if (std::error_code error = writeAll(stream, contents)) {
    llvm::consumeError(file->discard());
    return error;
  }
  return llvm::errorToErrorCode(file->keep(path));
}

LogicalResult warp::writeOutput(StringRef path, StringRef contents,
                                raw_ostream &errors) {
  // A rename would replace a device, a pipe or a link instead of writing to it.
  fs::file_status status;
  bool isSpecial =
      path == "-" || (!fs::status(path, status, /*follow=*/false) &&
                      !fs::is_regular_file(status));
  std::error_code error =
      isSpecial ? writeInPlace(path, contents) : writeAndRename(path, contents);
  if (error)
    errors << path << ": error: cannot write the file: " << error.message()
           << "\n";
  return failure(static_cast<bool>(error));
}

void warp::exitCleanlyOnBackEndErrors() {
  llvm::install_fatal_error_handler([](void *, const char *reason, bool) {
    llvm::errs() << "error: LLVM cannot compile this: " << reason << "\n";
    std::_Exit(EXIT_FAILURE);
  });
}
