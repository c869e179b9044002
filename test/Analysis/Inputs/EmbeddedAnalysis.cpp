//===- EmbeddedAnalysis.cpp - The analysis in another compiler ------------===//
//
// Declares the uniformity of some foreign ops, and prints the level of each
// op's result in the file that it is given.
//
//===----------------------------------------------------------------------===//

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Parser/Parser.h"
#include "warp/Analysis/Uniformity.h"

using namespace mlir;
using namespace mlir::warp;

namespace {
template <typename Op, DeclaredUniformity Uniformity>
struct Declared
    : UniformityOpInterface::ExternalModel<Declared<Op, Uniformity>, Op> {
  DeclaredUniformity getResultUniformity(Operation *, OpResult) const {
    return Uniformity;
  }
};
} // namespace

template <typename Op, DeclaredUniformity Uniformity>
static void declare(MLIRContext &context) {
  Op::template attachInterface<Declared<Op, Uniformity>>(context);
}

int main(int argc, char **argv) {
  MLIRContext context;
  context.loadDialect<func::FuncDialect, gpu::GPUDialect, LLVM::LLVMDialect>();
  declare<LLVM::AddOp, DeclaredUniformity::Operands>(context);
  declare<LLVM::SubOp, DeclaredUniformity::None>(context);
  declare<LLVM::AndOp, DeclaredUniformity::Warp>(context);
  declare<LLVM::OrOp, DeclaredUniformity::Block>(context);
  OwningOpRef<ModuleOp> module =
      argc == 2 ? parseSourceFile<ModuleOp>(argv[1], &context) : nullptr;
  if (!module)
    return EXIT_FAILURE;

  DeviceCode code(*module);
  HandleAnalysis handles(code);
  UniformityAnalysis analysis(code, handles, /*width=*/32);
  module->walk([&](Operation *op) {
    for (Value result : op->getResults()) {
      StringRef level = "lane";
      if (analysis.isUniform(result, Scope::block()))
        level = "block";
      else if (analysis.isUniform(result, Scope::warp()))
        level = "warp";
      llvm::outs() << op->getName() << ": " << level << "\n";
    }
  });
  return EXIT_SUCCESS;
}
