//===- CheckingParser.cpp - Parses a document, then checks it -------------===//
//
// Upstream's server calls this in place of `parseAsmSourceFile` on each edit,
// and shows the diagnostics that it gives.
//
//===----------------------------------------------------------------------===//

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/AsmParser/AsmParserState.h"
#include "mlir/IR/AsmState.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "warp/Analysis/Checker.h"
#include "warp/Support/Source.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::warp;

using Parser = decltype(parseAsmSourceFile);
Parser upstreamParse asm("__real_" PARSER_SYMBOL);
Parser checkingParse asm("__wrap_" PARSER_SYMBOL);

static Location locate(const llvm::SourceMgr &sources, SMLoc place,
                       MLIRContext *context) {
  auto [line, column] = sources.getLineAndColumn(place);
  StringRef file =
      sources.getMemoryBuffer(sources.getMainFileID())->getBufferIdentifier();
  return FileLineColLoc::get(context, file, line, column);
}

static LogicalResult refuseHazard(const llvm::SourceMgr &sources,
                                  MLIRContext *context) {
  StringRef text =
      sources.getMemoryBuffer(sources.getMainFileID())->getBuffer();
  std::optional<Hazard> hazard = findHazard(text);
  if (!hazard)
    return success();
  SMLoc place = SMLoc::getFromPointer(text.data() + hazard->offset);
  return emitError(locate(sources, place, context)) << hazard->reason;
}

/// Erases the functions that are invalid, and says if there were any. Those
/// that calls connect them with go too, since the checker would judge them
/// without what it infers from the invalid ones.
static bool eraseFunctions(ModuleOp module,
                           function_ref<bool(Operation *)> isInvalid) {
  SmallVector<Operation *> functions;
  module.walk<WalkOrder::PreOrder>([&](FunctionOpInterface function) {
    functions.push_back(function);
    return WalkResult::skip();
  });
  // The ops may be invalid, so a name stands for all functions that have it.
  auto getName = [](Operation *op) {
    return op->getAttr(SymbolTable::getSymbolAttrName());
  };
  llvm::EquivalenceClasses<Attribute> connected;
  SmallVector<Attribute> invalid;
  for (Operation *function : functions) {
    Attribute name = getName(function);
    connected.insert(name);
    function->walk([&](Operation *op) {
      op->getAttrDictionary().walk([&](SymbolRefAttr callee) {
        connected.unionSets(name, callee.getLeafReference());
      });
    });
    if (isInvalid(function))
      invalid.push_back(name);
  }
  DenseSet<Attribute> leaders;
  for (Attribute name : invalid)
    leaders.insert(connected.getLeaderValue(name));
  for (Operation *function : functions)
    if (leaders.contains(connected.getLeaderValue(getName(function)))) {
      function->dropAllDefinedValueUses();
      function->erase();
    }
  return !invalid.empty();
}

/// Erases functions until `module` verifies, or fails if that does not help.
static LogicalResult keepValidPart(ModuleOp module) {
  DenseSet<Location> errors;
  ScopedDiagnosticHandler alreadyShown(
      module.getContext(),
      [&](Diagnostic &diagnostic) { errors.insert(diagnostic.getLocation()); });
  eraseFunctions(module,
                 [](Operation *function) { return failed(verify(function)); });

  // Calls, launches and names are verified with the module, which stops at the
  // first wrong one. The limit keeps an edit from taking quadratic time.
  constexpr unsigned maxWrongSymbols = 16;
  auto hasError = [&](Operation *function) {
    return function
        ->walk([&](Operation *op) {
          return WalkResult(failure(errors.contains(op->getLoc())));
        })
        .wasInterrupted();
  };
  for (unsigned round = 0;; ++round) {
    errors.clear();
    if (succeeded(verify(module)))
      return success();
    if (round == maxWrongSymbols || !eraseFunctions(module, hasError))
      return failure();
  }
}

/// Checks what is valid of a document that is not, so that one function's
/// mistake does not hide those of the others.
static void checkValidPart(const llvm::SourceMgr &sources,
                           MLIRContext *context) {
  OwningOpRef<ModuleOp> module = ModuleOp::create(UnknownLoc::get(context));
  {
    ScopedDiagnosticHandler alreadyShown(
        context, [](Diagnostic &) { return success(); });
    FallbackAsmResourceMap resources;
    ParserConfig config(context, /*verifyAfterParse=*/false, &resources);
    if (failed(upstreamParse(sources, module->getBody(), config, nullptr,
                             nullptr)))
      return;
  }
  if (succeeded(keepValidPart(*module)))
    std::ignore = checkModule(*module);
}

/// Checks `module` with each op located where the text has it. The server puts
/// an error on the first line if a `loc(...)` names another file, or none.
static void checkAtTextLocations(ModuleOp module,
                                 const llvm::SourceMgr &sources,
                                 const AsmParserState &state) {
  SmallVector<std::pair<Operation *, Location>> written;
  for (const AsmParserState::OperationDefinition &text : state.getOpDefs()) {
    written.emplace_back(text.op, text.op->getLoc());
    text.op->setLoc(locate(sources, text.loc.Start, module.getContext()));
  }
  std::ignore = checkModule(module);
  for (auto [op, location] : written)
    op->setLoc(location);
}

static LogicalResult parseAndCheck(const llvm::SourceMgr &sources, Block *block,
                                   const ParserConfig &config,
                                   AsmParserState *state,
                                   AsmParserCodeCompleteContext *completion) {
  MLIRContext *context = config.getContext();
  if (failed(refuseHazard(sources, context)))
    return failure();
  LogicalResult parsed =
      upstreamParse(sources, block, config, state, completion);
  if (completion || !state)
    return parsed;
  if (failed(parsed)) {
    checkValidPart(sources, context);
    return failure();
  }

  // Code that breaks a rule still has definitions and references to show.
  OwningOpRef<ModuleOp> module = ModuleOp::create(UnknownLoc::get(context));
  Block::OpListType &borrowed = module->getBody()->getOperations();
  borrowed.splice(borrowed.end(), block->getOperations());
  checkAtTextLocations(*module, sources, *state);
  block->getOperations().splice(block->end(), borrowed);
  return success();
}

LogicalResult checkingParse(const llvm::SourceMgr &sources, Block *block,
                            const ParserConfig &config, AsmParserState *state,
                            AsmParserCodeCompleteContext *completion) {
  // The server keeps pointers into the text, so this is a view and no copy.
  const llvm::MemoryBuffer *document =
      sources.getMemoryBuffer(sources.getMainFileID());
  StringRef text = document->getBuffer();
  text.consume_front(byteOrderMark);
  llvm::SourceMgr view;
  view.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBuffer(text, document->getBufferIdentifier()),
      SMLoc());
  return parseAndCheck(view, block, config, state, completion);
}
