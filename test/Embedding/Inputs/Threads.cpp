//===- Threads.cpp - The libraries on several threads at once -------------===//
//
// Each thread registers, checks, compiles and simulates a kernel of its own:
// first in a context of its own, then all in one.
//
//===----------------------------------------------------------------------===//

#include "mlir/Parser/Parser.h"
#include "warp/Analysis/Checker.h"
#include "warp/Pipelines/Compile.h"
#include "warp/Pipelines/Pipelines.h"
#include "warp/Simulator/Loader.h"
#include "llvm/Support/FormatVariadic.h"

#include <thread>

using namespace mlir;
using namespace mlir::warp;

constexpr unsigned threadCount = 6;
constexpr StringLiteral chips[] = {"sm_90", "gfx942", "gfx1100"};

/// Sums tiles of 2^`job` lanes. With `isFaulty`, only one lane takes part.
static OwningOpRef<ModuleOp> makeKernel(MLIRContext &context, unsigned job,
                                        bool isFaulty = false) {
  std::string text = llvm::formatv(R"(
    gpu.module @kernels {{
      gpu.func @sum(%data: memref<64xi32>) kernel
          attributes {{known_block_size = array<i32: 64, 1, 1>} {{
        %t = warp.entry : !warp.tile<{0}>
        %i = gpu.thread_id x
        %end = arith.constant {1} : index
        %p = arith.cmpi ult, %i, %end : index
        scf.if %p {{
          %v = memref.load %data[%i] : memref<64xi32>
          %s = warp.reduce add %t, %v : !warp.tile<{0}>, i32
          memref.store %s, %data[%i] : memref<64xi32>
        }
        gpu.return
      }
    })",
                                   1U << job, isFaulty ? 1 : 64);
  return parseSourceString<ModuleOp>(text, &context);
}

static FailureOr<uint64_t> simulate(ModuleOp module) {
  FailureOr<sim::Executable> kernel = sim::loadKernel(module, {});
  if (failed(kernel))
    return failure();
  Type i32 = IntegerType::get(module.getContext(), 32);
  sim::Array data = llvm::cantFail(sim::parseArray("64xi32=iota", i32));
  sim::Launch launch;
  launch.block = {64, 1, 1};
  if (failed(kernel->run(launch, data)))
    return failure();
  return data.get(0).getZExtValue();
}

/// Describes the code and the result of one job's kernel.
static std::string work(MLIRContext &context, unsigned job) {
  OwningOpRef<ModuleOp> module = makeKernel(context, job);
  CompileOptions options;
  options.chip = chips[job % std::size(chips)];
  options.format = "asm";
  FailureOr<std::string> code = compileModule(*module, options);
  FailureOr<uint64_t> sum = simulate(*module);
  if (failed(code) || failed(sum))
    return "failed";
  return llvm::formatv("sum {0}\n{1}", *sum, *code);
}

static SmallVector<std::string>
onThreads(function_ref<std::string(unsigned)> run) {
  SmallVector<std::string> results(threadCount);
  SmallVector<std::thread> threads;
  for (unsigned job = 0; job < threadCount; ++job)
    threads.emplace_back([&, job] { results[job] = run(job); });
  for (std::thread &thread : threads)
    thread.join();
  return results;
}

int main() {
  SmallVector<std::string> errors(threadCount);
  SmallVector<std::string> apart = onThreads([&](unsigned job) {
    DialectRegistry registry;
    registerAll(registry);
    MLIRContext context(registry);
    ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
      errors[job] += diagnostic.str();
    });
    if (failed(checkModule(*makeKernel(context, job, /*isFaulty=*/true))))
      errors[job] += " (refused)";
    return work(context, job);
  });

  DialectRegistry registry;
  registerAll(registry);
  MLIRContext shared(registry);
  shared.loadAllAvailableDialects();
  SmallVector<std::string> together =
      onThreads([&](unsigned job) { return work(shared, job); });

  for (unsigned job = 0; job < threadCount; ++job) {
    std::string alone = work(shared, job);
    bool agree = apart[job] == alone && together[job] == alone;
    llvm::outs() << StringRef(alone).split('\n').first << ", "
                 << (agree ? "same code" : "different code") << ": "
                 << errors[job] << "\n";
  }
  return EXIT_SUCCESS;
}
