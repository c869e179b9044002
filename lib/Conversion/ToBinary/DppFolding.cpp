//===- DppFolding.cpp - Undoing a wrong fold of LLVM 22 -------------------===//

#include "DppFolding.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

bool mlir::warp::hasConstantInLongDpp(StringRef assembly) {
  // A comma and a space come only before an operand.
  return Regex("_e64_dpp .*, (neg\\(|[-|])*[0-9]", Regex::Newline)
      .match(assembly);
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
