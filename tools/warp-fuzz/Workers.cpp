//===- Workers.cpp - Work in child processes ------------------------------===//

#include "Workers.h"

#include "llvm/Demangle/Demangle.h"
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

namespace {
/// What a child that crashes leaves for its parent, whose addresses it shares.
struct CrashSite {
  bool isInUpstreamCall;
  int signal;
  int depth;
  std::array<void *, 1 << 18> frames;

  /// From the crash to `main`. The first two frames are the signal's, and the
  /// last is the executable's entry point.
  ArrayRef<void *> getStack() const {
    return depth > 3 ? ArrayRef(frames).slice(2, depth - 3)
                     : ArrayRef<void *>();
  }
};
} // namespace

static bool isInUpstreamCall = false;
/// Where this process records a crash, if it is a child.
static CrashSite *crashSite = nullptr;

static void require(bool succeeded, const char *call) {
  if (!succeeded)
    llvm::reportFatalUsageError(Twine(call) + " fails: " + strerror(errno));
}

/// The memory starts as zeros.
template <typename T>
static T *makeShared(size_t count) {
  void *memory = mmap(nullptr, sizeof(T) * count, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  require(memory != MAP_FAILED, "mmap");
  std::uninitialized_default_construct_n(static_cast<T *>(memory), count);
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

static Dl_info locate(void *address) {
  Dl_info info{};
  dladdr(address, &info);
  return info;
}

/// The project's code is linked into the executable and MLIR's is not. But the
/// executable also exports the templates that both use, and no other function.
static bool isOurs(void *frame) {
  Dl_info info = locate(frame);
  return info.dli_fbase == locate(&crashSite).dli_fbase && !info.dli_sname;
}

/// Whether the fuzzer's own frames are the only ones of the project.
static bool isUpstreamCrash(const CrashSite &site) {
  ArrayRef<void *> stack = site.getStack();
  return site.isInUpstreamCall && !stack.empty() && !isOurs(stack.front()) &&
         llvm::none_of(stack.drop_until(isOurs).drop_while(isOurs), isOurs);
}

/// The innermost function of MLIR that has a name.
static std::string findPlace(const CrashSite &site) {
  for (void *frame : site.getStack())
    if (const char *symbol = locate(frame).dli_sname)
      if (std::string name = llvm::demangle(symbol);
          StringRef(name).starts_with("mlir::"))
        return " under " + name.substr(0, name.find_first_of("(<"));
  return "";
}

static Ending describeCrash(const CrashSite &site) {
  std::string crash = "it ends the process";
  if (site.signal == SIGPROF)
    crash = "it hangs";
  else if (site.signal)
    crash = std::string("it crashes (") + strsignal(site.signal) + ")";
  return {"", crash, findPlace(site), isUpstreamCrash(site)};
}

static void exitOnSignal(int number) {
  crashSite->isInUpstreamCall = isInUpstreamCall;
  crashSite->signal = number;
  crashSite->depth =
      backtrace(crashSite->frames.data(), crashSite->frames.size());
  _exit(EXIT_FAILURE);
}

static void restartClock() {
  itimerval limit{{0, 0}, {maxSeconds, 0}};
  setitimer(ITIMER_PROF, &limit, nullptr);
}

/// Starts a child that runs `work` within limits of time and memory.
static pid_t spawn(CrashSite &site, function_ref<bool()> work) {
  // The first call loads a library, which a spoiled heap would not allow.
  backtrace(site.frames.data(), 1);
  site.signal = site.depth = 0;
  llvm::outs().flush();
  pid_t child = fork();
  require(child >= 0, "fork");
  if (child > 0)
    return child;

  crashSite = &site;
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
  // The sanitizer reserves terabytes of addresses, and hangs without them.
  if (!LLVM_ADDRESS_SANITIZER_BUILD)
    setrlimit(RLIMIT_AS, &memory);
  // The parent reports a crash; what a dying library prints would garble that.
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
  restartClock();
  _exit(work() ? EXIT_SUCCESS : EXIT_FAILURE);
}

Ending fuzz::runIsolated(function_ref<std::string()> work) {
  static CrashSite &site = *makeShared<CrashSite>(1);

  std::array<int, 2> ends;
  require(pipe(ends.data()) == 0, "pipe");
  pid_t child = spawn(site, [&] {
    llvm::raw_fd_ostream(ends[1], /*shouldClose=*/true) << work();
    return true;
  });
  close(ends[1]);
  SmallString<0> result;
  llvm::cantFail(llvm::sys::fs::readNativeFileToEOF(ends[0], result));
  close(ends[0]);
  int status = 0;
  require(waitpid(child, &status, 0) == child, "waitpid");
  return status == 0 ? Ending{std::string(result)} : describeCrash(site);
}

//===----------------------------------------------------------------------===//
// Campaigns
//===----------------------------------------------------------------------===//

void fuzz::runInWorkers(
    uint64_t first, uint64_t count, unsigned jobs,
    function_ref<Outcome(uint64_t)> test,
    function_ref<bool(uint64_t, const Ending &)> onFailure) {
  struct State {
    std::atomic<uint64_t> taken;
    std::atomic<bool> isStopping;
  };
  State &state = *makeShared<State>(1);
  uint64_t *current = makeShared<uint64_t>(jobs);
  CrashSite *sites = makeShared<CrashSite>(jobs);
  auto hasWork = [&] { return !state.isStopping && state.taken < count; };
  auto start = [&](unsigned job) {
    return spawn(sites[job], [&] {
      for (uint64_t done = 0; done < numbersPerChild && hasWork(); ++done) {
        uint64_t offset = state.taken++;
        current[job] = first + offset;
        restartClock();
        Outcome outcome = offset < count ? test(current[job]) : Outcome::Spent;
        if (outcome != Outcome::Passed)
          return outcome == Outcome::Spent;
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
    if (status != 0 && !state.isStopping &&
        !onFailure(current[job], describeCrash(sites[job])))
      state.isStopping = true;
    if (hasWork())
      jobOf[start(job)] = job;
  }
}
