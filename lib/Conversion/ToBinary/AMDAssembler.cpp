//===- AMDAssembler.cpp - From AMD assembly to an object file -------------===//

#include "AMDAssembler.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCAsmBackend.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCObjectFileInfo.h"
#include "llvm/MC/MCObjectWriter.h"
#include "llvm/MC/MCParser/MCTargetAsmParser.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCStreamer.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

template <typename T>
static std::unique_ptr<T> own(T *pointer) {
  return std::unique_ptr<T>(pointer);
}

Expected<std::string>
mlir::warp::assembleForAMD(StringRef assembly, ROCDL::ROCDLTargetAttr target) {
  Triple triple(target.getTriple());
  std::string problems;
  const Target *backEnd = TargetRegistry::lookupTarget(triple, problems);
  if (!backEnd)
    return createStringError(problems);

  SourceMgr sources;
  sources.AddNewSourceBuffer(
      MemoryBuffer::getMemBufferCopy(assembly, "assembly"), SMLoc());
  raw_string_ostream log(problems);
  sources.setDiagHandler(
      [](const SMDiagnostic &diagnostic, void *stream) {
        diagnostic.print(nullptr, *static_cast<raw_string_ostream *>(stream));
      },
      &log);

  MCTargetOptions options;
  auto registers = own(backEnd->createMCRegInfo(triple));
  auto syntax = own(backEnd->createMCAsmInfo(*registers, triple, options));
  auto instructions = own(backEnd->createMCInstrInfo());
  auto chip = own(backEnd->createMCSubtargetInfo(triple, target.getChip(),
                                                 target.getFeatures()));
  MCContext context(triple, syntax.get(), registers.get(), chip.get(), &sources,
                    &options);
  auto sections = own(backEnd->createMCObjectFileInfo(context, /*PIC=*/false));
  context.setObjectFileInfo(sections.get());

  SmallString<0> object;
  raw_svector_ostream stream(object);
  auto fixups = own(backEnd->createMCAsmBackend(*chip, *registers, options));
  std::unique_ptr<MCObjectWriter> writer = fixups->createObjectWriter(stream);
  auto streamer = own(backEnd->createMCObjectStreamer(
      triple, context, std::move(fixups), std::move(writer),
      own(backEnd->createMCCodeEmitter(*instructions, context)), *chip));
  auto parser = own(createMCAsmParser(sources, context, *streamer, *syntax));
  auto chipParser =
      own(backEnd->createMCAsmParser(*chip, *parser, *instructions, options));
  parser->setTargetParser(*chipParser);
  if (parser->Run(/*NoInitialTextSection=*/false))
    return createStringError("LLVM's assembler refused the code:\n" + problems);
  return std::string(object);
}

/// Whether `half` of a dual instruction reads the register that `other` writes.
static bool readsResultOf(StringRef half, StringRef other) {
  StringRef result = other.split(' ').second.split(',').first;
  return is_contained(split(half.split(", ").second, ", "), result);
}

std::string mlir::warp::splitDualSelects(StringRef assembly) {
  std::string text;
  for (StringRef line : split(assembly, '\n')) {
    auto [first, second] = line.split(';').first.trim().split(" :: ");
    if (second.empty() || !line.contains("v_dual_cndmask") ||
        !line.contains("vcc_lo")) {
      text += (line + "\n").str();
      continue;
    }
    // LLVM paired two instructions, so at most one needs to go first.
    if (readsResultOf(second, first))
      std::swap(first, second);
    for (StringRef half : {first, second}) {
      half.consume_front("v_dual_");
      text += ("\tv_" + half + (half.starts_with("cndmask") ? ", vcc_lo" : "") +
               "\n")
                  .str();
    }
  }
  return text;
}

void mlir::warp::keepDppMovesApart(Module &code) {
  for (Function &function : code) {
    if (function.getIntrinsicID() != Intrinsic::amdgcn_update_dpp)
      continue;
    llvm::Type *type = function.getReturnType();
    InlineAsm *identity =
        InlineAsm::get(llvm::FunctionType::get(type, type, /*isVarArg=*/false),
                       "", "=v,0", /*hasSideEffects=*/false);
    for (User *user : function.users()) {
      auto *move = cast<Instruction>(user);
      CallInst *hidden =
          IRBuilder<>(move->getNextNode()).CreateCall(identity, move);
      move->replaceAllUsesWith(hidden);
      hidden->setArgOperand(0, move);
    }
  }
}
