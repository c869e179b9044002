//===- Bytecode.cpp - A trial read of bytecode in a child process ---------===//
//
// MLIR's reader trusts the counts and offsets in a file. On a damaged one it
// may loop, exhaust memory or write out of bounds, even on the way to an error.
//
//===----------------------------------------------------------------------===//

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"
#include "warp/Support/Source.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/SourceMgr.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace mlir;

/// The exit code of a child that has written the reader's own error.
static constexpr int refusedCode = 3;

static void lowerLimit(int resource, rlim_t most) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(limit.rlim_cur, most);
  setrlimit(resource, &limit);
}

[[noreturn]] static void readAndExit(llvm::MemoryBufferRef bytecode,
                                     const DialectRegistry &registry,
                                     int report) {
  llvm::sys::unregisterHandlers();
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
  // Far above what a whole file of this size takes.
  rlim_t mebibytes = bytecode.getBufferSize() >> 20;
  lowerLimit(RLIMIT_CORE, 0);
  lowerLimit(RLIMIT_CPU, 5 + 5 * mebibytes);
  constexpr bool checksAddresses = LLVM_ADDRESS_SANITIZER_BUILD;
  constexpr bool checksThreads = LLVM_THREAD_SANITIZER_BUILD;
  if (!checksAddresses && !checksThreads)
    lowerLimit(RLIMIT_DATA, (1024 + 256 * mebibytes) << 20);

  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.allowUnregisteredDialects();
  context.printOpOnDiagnostic(false);
  llvm::raw_fd_ostream stream(report, /*shouldClose=*/false,
                              /*unbuffered=*/true);
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(
                                 bytecode, /*RequiresNullTerminator=*/false),
                             SMLoc());
  SourceMgrDiagnosticHandler handler(sources, &context, stream);
  Block block;
  if (failed(
          readBytecodeFile(bytecode, &block,
                           ParserConfig(&context, /*verifyAfterParse=*/false))))
    _exit(refusedCode);
  // The tool reports a verifier's errors itself; only a crash matters here.
  for (Operation &op : block)
    (void)verify(&op);
  _exit(EXIT_SUCCESS);
}

std::unique_ptr<llvm::MemoryBuffer>
warp::readSource(StringRef path, const DialectRegistry &registry,
                 raw_ostream &errors) {
  std::unique_ptr<llvm::MemoryBuffer> source = readSource(path, errors);
  std::array<int, 2> ends;
  if (!source || !isBytecode(*source) || pipe(ends.data()) != 0)
    return source;
  pid_t child = fork();
  if (child == 0)
    readAndExit(*source, registry, ends[1]);
  close(ends[1]);
  SmallString<0> report;
  llvm::consumeError(llvm::sys::fs::readNativeFileToEOF(ends[0], report));
  close(ends[0]);

  // Where no child can be started or awaited, the file goes untried.
  int status = 0;
  if (child < 0 ||
      llvm::sys::RetryAfterSignal(-1, waitpid, child, &status, 0) != child ||
      status == 0)
    return source;
  if (WIFEXITED(status) && WEXITSTATUS(status) == refusedCode &&
      !report.empty())
    errors << report;
  else
    errors
        << path
        << ": error: the bytecode is damaged; write it again from its source\n";
  return nullptr;
}
