//===- CheckingParser.cpp - Parses a document, then checks it -------------===//
//
// Upstream's server calls this in place of `parseAsmSourceFile` on each edit,
// and shows the diagnostics that it gives.
//
//===----------------------------------------------------------------------===//

#include "mlir/AsmParser/AsmParser.h"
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

static LogicalResult refuseHazard(const llvm::SourceMgr &sources,
                                  MLIRContext *context) {
  const llvm::MemoryBuffer *buffer =
      sources.getMemoryBuffer(sources.getMainFileID());
  std::optional<Hazard> hazard = findHazard(buffer->getBuffer());
  if (!hazard)
    return success();
  auto [line, column] = sources.getLineAndColumn(
      SMLoc::getFromPointer(buffer->getBufferStart() + hazard->offset));
  return emitError(FileLineColLoc::get(context, buffer->getBufferIdentifier(),
                                       line, column))
         << hazard->reason;
}

/// Erases each function that fails to verify. Those that calls connect it with
/// go too, since the checker would judge them without what it infers from it.
static void eraseInvalidFunctions(ModuleOp module) {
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
    if (failed(verify(function)))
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
    eraseInvalidFunctions(*module);
    if (failed(verify(*module)))
      return;
  }
  std::ignore = checkModule(*module);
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
  if (completion)
    return parsed;
  if (failed(parsed)) {
    checkValidPart(sources, context);
    return failure();
  }

  // Code that breaks a rule still has definitions and references to show.
  OwningOpRef<ModuleOp> module = ModuleOp::create(UnknownLoc::get(context));
  Block::OpListType &borrowed = module->getBody()->getOperations();
  borrowed.splice(borrowed.end(), block->getOperations());
  std::ignore = checkModule(*module);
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
