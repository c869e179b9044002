//===- Workers.cpp - Work in child processes ------------------------------===//

#include "Workers.h"

#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SaveAndRestore.h"
#include "llvm/Support/raw_ostream.h"

#include <csignal>
#include <cstring>
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::warp;
using namespace mlir::warp::fuzz;

static constexpr uint64_t numbersPerChild = 2000;
static constexpr rlim_t maxChildBytes = rlim_t(4) << 30;
/// A child that crashes exits with the number of the signal, plus this if the
/// crash is upstream's.
static constexpr int upstreamFlag = 64;

static bool isInUpstreamCall = false;

static void require(bool succeeded, const char *call) {
  if (!succeeded)
    llvm::reportFatalUsageError(Twine(call) + " fails: " + strerror(errno));
}

template <typename T>
static T *makeShared(size_t count) {
  void *memory = mmap(nullptr, sizeof(T) * count, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  require(memory != MAP_FAILED, "mmap");
  std::uninitialized_value_construct_n(static_cast<T *>(memory), count);
  return static_cast<T *>(memory);
}

Tally &fuzz::makeSharedTally() { return *makeShared<Tally>(1); }

//===----------------------------------------------------------------------===//
// Crashes
//===----------------------------------------------------------------------===//

void fuzz::callUpstream(function_ref<void()> work) {
  llvm::SaveAndRestore inCall(isInUpstreamCall, true);
  work();
}

/// The project's code is linked into the executable and MLIR's is not. So in a
/// crash that is upstream's, the stack has libraries above the fuzzer's frames,
/// and nothing of the executable above those but the signal handler.
static bool isUpstreamCrash(ArrayRef<void *> frames) {
  auto getObject = [](void *address) {
    Dl_info info;
    return dladdr(address, &info) ? info.dli_fbase : nullptr;
  };
  void *executable = getObject(&isInUpstreamCall);
  auto isOurs = [&](void *frame) { return getObject(frame) == executable; };
  // The handler and the C library's return from it come first, and the
  // executable's entry point last.
  if (!isInUpstreamCall || frames.size() < 4 || isOurs(frames[2]))
    return false;
  frames = frames.drop_front(2).drop_back();
  return llvm::none_of(frames.drop_until(isOurs).drop_while(isOurs), isOurs);
}

static void exitOnSignal(int number) {
  static std::array<void *, 1 << 18> frames;
  int count = backtrace(frames.data(), frames.size());
  bool isUpstream = isUpstreamCrash(ArrayRef(frames).take_front(count));
  _exit(number + (isUpstream ? upstreamFlag : 0));
}

static void restartClock() {
  itimerval limit{{0, 0}, {maxSeconds, 0}};
  setitimer(ITIMER_PROF, &limit, nullptr);
}

/// Starts a child that runs `work` within limits of time and memory.
static pid_t spawn(function_ref<bool()> work) {
  llvm::outs().flush();
  pid_t child = fork();
  require(child >= 0, "fork");
  if (child > 0)
    return child;

  // A stack overflow leaves no room for the handler on the usual stack.
  static std::array<char, 1 << 16> handlerStack;
  stack_t stack{handlerStack.data(), 0, handlerStack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = exitOnSignal;
  action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  for (int number :
       {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGPROF, SIGSEGV, SIGTRAP})
    sigaction(number, &action, nullptr);
  rlimit memory{maxChildBytes, maxChildBytes};
  setrlimit(RLIMIT_AS, &memory);
  // The parent reports a crash; what a dying library prints would garble that.
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
  restartClock();
  _exit(work() ? EXIT_SUCCESS : EXIT_FAILURE);
}

Ending fuzz::runIsolated(function_ref<std::string()> work) {
  std::array<int, 2> ends;
  require(pipe(ends.data()) == 0, "pipe");
  pid_t child = spawn([&] {
    llvm::raw_fd_ostream(ends[1], /*shouldClose=*/true) << work();
    return true;
  });
  close(ends[1]);
  SmallString<0> result;
  llvm::cantFail(llvm::sys::fs::readNativeFileToEOF(ends[0], result));
  close(ends[0]);
  int status = 0;
  require(waitpid(child, &status, 0) == child, "waitpid");
  if (status == 0)
    return {std::string(result), "", false};

  int code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
  int number = code & ~upstreamFlag;
  std::string crash = std::string("it crashes: ") + strsignal(number);
  if (number == SIGPROF)
    crash = "it hangs";
  else if (number == EXIT_FAILURE)
    crash = "it ends the process";
  return {"", crash, code != number};
}

//===----------------------------------------------------------------------===//
// Campaigns
//===----------------------------------------------------------------------===//

void fuzz::runInWorkers(uint64_t first, uint64_t count, unsigned jobs,
                        function_ref<bool(uint64_t)> passes,
                        function_ref<bool(uint64_t)> onFailure) {
  struct State {
    std::atomic<uint64_t> taken;
    std::atomic<bool> isStopping;
  };
  State &state = *makeShared<State>(1);
  uint64_t *current = makeShared<uint64_t>(jobs);
  auto hasWork = [&] { return !state.isStopping && state.taken < count; };
  auto start = [&](unsigned job) {
    return spawn([&] {
      for (uint64_t done = 0; done < numbersPerChild && hasWork(); ++done) {
        uint64_t offset = state.taken++;
        current[job] = first + offset;
        restartClock();
        if (offset < count && !passes(current[job]))
          return false;
      }
      return true;
    });
  };

  DenseMap<pid_t, unsigned> jobOf;
  for (unsigned job : llvm::seq(jobs))
    jobOf[start(job)] = job;
  while (!jobOf.empty()) {
    int status = 0;
    auto ended = jobOf.find(wait(&status));
    require(ended != jobOf.end(), "wait");
    unsigned job = ended->second;
    jobOf.erase(ended);
    if (status != 0 && !state.isStopping && !onFailure(current[job]))
      state.isStopping = true;
    if (hasWork())
      jobOf[start(job)] = job;
  }
}
