//===- Mutants.cpp - Damaged input ----------------------------------------===//

#include "Mutants.h"

#include "Program.h"
#include "Random.h"
#include "Workers.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/Verifier.h"
#include "warp/Simulator/Simulator.h"
#include "warp/Support/Source.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::warp;
using namespace mlir::warp::fuzz;

//===----------------------------------------------------------------------===//
// Damage
//===----------------------------------------------------------------------===//

static void damageBytes(std::string &source, Random &random) {
  size_t at = random.below(source.size());
  switch (random.below(8)) {
  case 0:
    source.insert(at, source.substr(random.below(source.size()), 4));
    break;
  case 1:
    source.erase(at + 1, 1 + random.below(4));
    break;
  case 2:
    source[at] = static_cast<char>(random.next());
    break;
  default:
    // Bytecode keeps small numbers in the upper bits of one byte.
    source[at] = static_cast<char>(source[at] + random.oneOf({-4, -2, 2, 4}));
  }
}

/// The names, numbers, keywords and handle types of `text`.
static SmallVector<StringRef> findWords(StringRef text) {
  auto isInWord = [](char c) {
    return llvm::isAlnum(c) || StringRef("%@^!_.").contains(c);
  };
  SmallVector<StringRef> words;
  while (!(text = text.drop_until(isInWord)).empty()) {
    StringRef word = text.take_while(isInWord);
    if (word == "!warp.lanes" || word == "!warp.tile")
      words.push_back(text.substr(0, text.find('>') + 1));
    words.push_back(word);
    text = text.drop_front(word.size());
  }
  return words;
}

/// A word that may well parse in the place of `word`.
static StringRef findStandIn(StringRef word, ArrayRef<StringRef> words,
                             Random &random) {
  if (llvm::all_of(word, llvm::isDigit))
    return random.oneOf({"0", "1", "2", "3", "-1", "31", "32", "33", "64", "65",
                         "1024", "1025", "2147483647", "4294967296",
                         "9223372036854775807", "18446744073709551616"});
  if (word == "index" || word == "f32" || word == "i32" || word == "i1")
    return random.oneOf({"i0", "i1", "i7", "i64", "i128", "i129", "si32",
                         "index", "f16", "f80", "none", "vector<3xi32>",
                         "vector<[4]xi32>", "vector<i32>", "tensor<2xi32>",
                         "!llvm.struct<()>", "!llvm.array<0 x i32>",
                         "!warp.mask", "!warp.lanes<dyn>"});
  if (word.ends_with(">") && random.percent(70))
    return random.oneOf({"!warp.lanes<all>", "!warp.lanes<dyn>",
                         "!warp.lanes<lane0>", "!warp.lanes<dyn, 64>",
                         "!warp.lanes<0xF0, 32>", "!warp.tile<1>",
                         "!warp.tile<32>", "!warp.mask", "i32"});
  size_t dot = word.find('.');
  StringRef kind = word.take_front(dot == StringRef::npos ? 1 : dot + 1);
  return random.pick(llvm::filter_to_vector(words, [&](StringRef other) {
    return other.starts_with(kind) &&
           other.ends_with(">") == word.ends_with(">");
  }));
}

static void damageWords(std::string &text, Random &random) {
  SmallVector<StringRef> words = findWords(text);
  llvm::erase(words, "");
  if (words.empty())
    return;
  StringRef word = random.pick(words);
  StringRef standIn = findStandIn(word, words, random);
  // A type that changes everywhere is more likely to get past the parser.
  bool isEverywhere = word.front() != '%' && random.percent(40);
  std::string changed;
  const char *copied = text.data();
  for (StringRef other : words)
    if (other.data() >= copied &&
        (other.data() == word.data() || (isEverywhere && other == word))) {
      changed.append(copied, other.data()).append(standIn);
      copied = other.end();
    }
  text = changed.append(copied, text.c_str() + text.size());
}

static void damageLines(std::string &text, Random &random) {
  SmallVector<StringRef> lines;
  StringRef(text).split(lines, '\n');
  size_t at = random.below(lines.size());
  StringRef line = lines[at];
  if (random.percent(70))
    lines.erase(lines.begin() + at);
  if (random.percent(70))
    lines.insert(lines.begin() + random.below(lines.size() + 1), line);
  text = llvm::join(lines, "\n") + "\n";
}

std::string fuzz::makeMutant(Workbench &bench, ArrayRef<std::string> corpus,
                             uint64_t seed, uint64_t number) {
  Random random(~seed, number);
  std::string source = !corpus.empty() && random.percent(50)
                           ? random.pick(corpus)
                           : generateProgram(seed, number, Slips::Repair).text;
  enum Form : uint8_t { Custom, Generic, Bytecode };
  Form form = random.oneOf({Custom, Custom, Generic, Bytecode});
  OwningOpRef<ModuleOp> module = bench.parse(source);
  if (!module || failed(verify(*module)))
    return source;
  if (form == Bytecode) {
    source.clear();
    llvm::raw_string_ostream stream(source);
    (void)writeBytecodeToFile(*module, stream);
  } else {
    source =
        print(*module, OpPrintingFlags().printGenericOpForm(form == Generic));
  }

  for (unsigned left = random.oneOf({1, 1, 1, 2, 3}); left > 0; --left) {
    if (form == Bytecode || random.percent(10))
      damageBytes(source, random);
    else if (random.percent(25))
      damageLines(source, random);
    else
      damageWords(source, random);
  }
  return source;
}

//===----------------------------------------------------------------------===//
// Compilation
//===----------------------------------------------------------------------===//

static void translateForSimulator(ModuleOp module) {
  OwningOpRef<ModuleOp> prepared = module.clone();
  if (failed(sim::prepareModule(*prepared)))
    return;
  prepared->walk([](gpu::GPUFuncOp kernel) {
    if (kernel.isKernel())
      (void)sim::Executable::translate(kernel, {});
  });
}

void fuzz::compileMutant(Workbench &bench, StringRef mutant, Tally &tally) {
  static constexpr StringLiteral pipelines[] = {
      "canonicalize,warp-check",
      "inline,warp-simplify",
      "convert-warp-to-gpu",
      "warp-select{chip=gfx1100}",
      ("warp-select{chip=sm_90},warp-lower-kernel-abi,"
       "gpu.module(warp-convert-to-llvm)"),
      ("warp-select{chip=gfx942},warp-lower-kernel-abi,"
       "gpu.module(warp-convert-to-llvm)")};

  // The tools refuse some text before MLIR sees it.
  if (!checkSource(llvm::MemoryBuffer::getMemBufferCopy(mutant),
                   llvm::nulls())) {
    ++tally.malformed;
    return;
  }
  OwningOpRef<ModuleOp> module;
  bool isValid = false;
  callUpstream([&] {
    module = bench.parse(mutant);
    isValid = module && succeeded(verify(*module));
    if (isValid)
      print(*module);
  });
  if (!isValid) {
    ++tally.malformed;
    return;
  }
  // `warp-run --unchecked` takes rejected programs too.
  translateForSimulator(*module);
  if (failed(bench.runPasses("warp-check", *module))) {
    ++tally.rejected;
    return;
  }
  ++tally.accepted;
  StringRef pipeline =
      pipelines[llvm::xxh3_64bits(mutant) % std::size(pipelines)];
  callUpstream([&] { (void)bench.runPasses(pipeline, *module); });
}
