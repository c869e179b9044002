//===- Campaigns.cpp - Many programs or mutants, and the report -----------===//

#include "Campaigns.h"

#include "Mutants.h"
#include "Oracle.h"
#include "Shrink.h"
#include "Workers.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Verifier.h"
#include "warp/Support/Source.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::warp;
using namespace mlir::warp::fuzz;
using llvm::formatv;
using llvm::outs;

static void printCount(StringRef name, uint64_t count) {
  outs() << name << ": " << count << "\n";
}

static void printShare(StringRef name, uint64_t count, uint64_t total) {
  outs() << formatv("{0}: {1} ({2:P1})\n", name, count,
                    total ? double(count) / double(total) : 0);
}

//===----------------------------------------------------------------------===//
// Programs
//===----------------------------------------------------------------------===//

static Verdict judgeIsolated(Workbench &bench, const Program &program,
                             std::optional<Rule> ignoredRule) {
  Ending ending = runIsolated([&] {
    Tally unused;
    Verdict verdict = judge(bench, program, unused, ignoredRule);
    return verdict.summary + "\n" + verdict.details;
  });
  if (!ending.crash.empty())
    return {Verdict::Violation, ending.crash, ending.crash + ending.place};
  auto [summary, details] = StringRef(ending.result).split('\n');
  return {summary.empty() ? Verdict::Sound : Verdict::Violation, summary.str(),
          details.str()};
}

/// Prints a test: the shrunk program, and below it what goes wrong.
static void reportProgram(Workbench &bench, uint64_t seed, uint64_t number,
                          std::optional<Rule> ignoredRule) {
  Program program = generateProgram(seed, number);
  Verdict verdict = judgeIsolated(bench, program, ignoredRule);
  if (verdict.kind != Verdict::Violation)
    verdict.summary = "it fails only after the programs before it";
  else
    program.text = shrink(bench, program.text, [&](const std::string &text) {
      Program smaller = program;
      smaller.text = text;
      Verdict now = judgeIsolated(bench, smaller, ignoredRule);
      if (now.summary != verdict.summary)
        return false;
      verdict = now;
      return true;
    });

  outs() << "violation in program " << number << ": " << verdict.summary << "\n"
         << StringRef(program.text).rtrim() << "\n";
  for (StringRef line : llvm::split(StringRef(verdict.details).rtrim(), '\n'))
    outs() << "// " << line << "\n";
  outs() << formatv("// repeat: warp-fuzz --seed {0} --first {1} --programs 1",
                    seed, number);
  if (ignoredRule)
    outs() << " --ignore-rule " << getRuleId(*ignoredRule);
  outs() << "\n\n";
}

/// The checker reports only the first kind of fault of a function, and that may
/// hide another. So a violation counts against an ignored rule only if the
/// program's twin, without its slip of that rule, is accepted and sound.
static bool needsRule(Workbench &bench, uint64_t seed, uint64_t number,
                      Rule rule, Tally &tally) {
  Program program = generateProgram(seed, number);
  Tally unused;
  return judge(bench, program, tally, rule).kind == Verdict::Violation &&
         program.slip == rule &&
         judge(bench, program, unused).kind == Verdict::Rejected &&
         judge(bench, generateProgram(seed, number, Slips::Repair), unused)
                 .kind == Verdict::Sound;
}

LogicalResult fuzz::testPrograms(Workbench &bench, const Campaign &campaign,
                                 std::optional<Rule> ignoredRule) {
  Tally &tally = makeSharedTally();
  unsigned violations = 0;
  runInWorkers(
      campaign.first, campaign.count, campaign.jobs,
      [&](uint64_t number) {
        bool fails =
            ignoredRule
                ? needsRule(bench, campaign.seed, number, *ignoredRule, tally)
                : judge(bench, generateProgram(campaign.seed, number), tally)
                          .kind == Verdict::Violation;
        return fails ? Outcome::Failed : Outcome::Passed;
      },
      [&](uint64_t number, const Ending &) {
        reportProgram(bench, campaign.seed, number, ignoredRule);
        return ++violations < campaign.maxFailures;
      });

  uint64_t total = tally.accepted + tally.rejected;
  printCount("programs", total);
  printShare("accepted", tally.accepted, total);
  printShare("rejected", tally.rejected, total);
  for (auto [rule, count] : llvm::enumerate(tally.rejectedBy))
    printCount(("  " + getRuleId(static_cast<Rule>(rule))).str(), count);
  printCount("ops in accepted programs", tally.ops);
  printCount("direct runs", tally.directRuns);
  printCount("collectives run", tally.collectives);
  printCount("uniformity claims tested", tally.claims);
  printCount("NVIDIA runs", tally.nvidiaRuns);
  printCount("AMD runs", tally.amdRuns);
  printCount("upstream passes run", tally.passes);
  printCount("violations", violations);
  return success(violations == 0);
}

//===----------------------------------------------------------------------===//
// Mutants
//===----------------------------------------------------------------------===//

static FailureOr<std::vector<std::string>>
readCorpus(Workbench &bench, ArrayRef<std::string> paths) {
  std::vector<std::string> corpus;
  for (const std::string &path : paths) {
    std::unique_ptr<llvm::MemoryBuffer> source = readSource(path, llvm::errs());
    if (!source)
      return failure();
    OwningOpRef<ModuleOp> module = bench.parse(source->getBuffer());
    if (!module || failed(verify(*module))) {
      for (const Workbench::Error &error : bench.takeErrors())
        llvm::errs() << path << ": " << error.report;
      return failure();
    }
    corpus.push_back(source->getBuffer().str());
  }
  return corpus;
}

LogicalResult fuzz::testMutants(Workbench &bench, const Campaign &campaign,
                                ArrayRef<std::string> paths, bool onlyPrints) {
  FailureOr<std::vector<std::string>> corpus = readCorpus(bench, paths);
  if (failed(corpus))
    return failure();
  auto make = [&](uint64_t number) {
    return makeMutant(bench, *corpus, campaign.seed, number);
  };
  if (onlyPrints) {
    for (uint64_t offset : llvm::seq(campaign.count))
      outs() << make(campaign.first + offset);
    return success();
  }

  bench.dropErrors();
  Tally &tally = makeSharedTally();
  unsigned crashes = 0;
  unsigned upstreamCrashes = 0;
  runInWorkers(
      campaign.first, campaign.count, campaign.jobs,
      [&](uint64_t number) {
        std::string mutant = make(number);
        compileMutant(bench, mutant, tally);
        // MLIR's reader writes out of bounds on some damaged bytecode.
        return isBytecode({mutant, ""}) ? Outcome::Spent : Outcome::Passed;
      },
      [&](uint64_t number, const Ending &ending) {
        outs() << formatv("{0}mutant {1}: {2}{3}\n",
                          ending.isUpstream ? "in MLIR alone, " : "", number,
                          ending.crash, ending.place);
        ++(ending.isUpstream ? upstreamCrashes : crashes);
        return crashes < campaign.maxFailures;
      });

  printCount("malformed", tally.malformed);
  printCount("rejected", tally.rejected);
  printCount("accepted", tally.accepted);
  printCount("crashes and hangs in MLIR alone", upstreamCrashes);
  printCount("crashes and hangs", crashes);
  if (crashes)
    outs() << "to write mutant N, repeat with: --first N --mutants 1 --print\n";
  return success(crashes == 0);
}
