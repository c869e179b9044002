//===- PrintUniformity.cpp - Showing the uniformity analysis --------------===//

#include "mlir/IR/AsmState.h"
#include "warp/Analysis/Checker.h"
#include "warp/Analysis/Structure.h"
#include "warp/Analysis/Uniformity.h"
#include "warp/Transforms/Passes.h"

#include <map>

namespace mlir::warp {
#define GEN_PASS_DEF_WARPPRINTUNIFORMITY
#include "warp/Transforms/Passes.h.inc"
} // namespace mlir::warp

using namespace mlir;
using namespace mlir::warp;

namespace {
class Printer {
public:
  Printer(UniformityAnalysis &analysis, const HandleAnalysis &handles,
          AsmState &names, raw_ostream &os)
      : analysis(analysis), handles(handles), names(names), os(os) {}

  void print(const Routine &routine);

private:
  void printValue(Value value, Value handle);
  void printName(Value value);

  UniformityAnalysis &analysis;
  const HandleAnalysis &handles;
  AsmState &names;
  raw_ostream &os;
};
} // namespace

void Printer::printName(Value value) {
  value.printAsOperand(os, names);
  Operation *op = value.getDefiningOp();
  os << " (" << (op ? op->getName().getStringRef() : "argument");
  if (auto place = value.getLoc()->findInstanceOf<FileLineColLoc>())
    os << ", line " << place.getLine();
  os << ")";
}

/// `handle` has the groups that matter most where `value` is defined.
void Printer::printValue(Value value, Value handle) {
  if (isHandle(value.getType()))
    return;
  os << "  ";
  printName(value);
  if (analysis.isUniform(value, Scope::block())) {
    os << ": block\n";
    return;
  }

  // `wider` ends as the narrowest scope over which the value is not uniform.
  unsigned size = analysis.getWidth();
  Scope wider = Scope::block();
  for (; size > 1 && !analysis.isUniform(value, Scope::tiles(size)); size /= 2)
    wider = Scope::tiles(size);
  const HandleInfo *groups = handle ? handles.lookup(handle) : nullptr;
  bool namesGroups = size < analysis.getWidth() && groups &&
                     groups->tileSize > size &&
                     analysis.isUniform(value, {groups});
  os << ": ";
  if (size == analysis.getWidth())
    os << "warp";
  else if (size > 1)
    os << "tiles of " << size << (namesGroups ? " and " : "");
  else if (!namesGroups)
    os << "lane";
  if (namesGroups) {
    os << "groups of ";
    handle.printAsOperand(os, names);
  }
  if (Value source = analysis.findOrigin(value, wider).value; source != value) {
    os << ", because of ";
    printName(source);
  }
  os << "\n";
}

void Printer::print(const Routine &routine) {
  if (auto symbol = dyn_cast<SymbolOpInterface>(routine.op))
    os << "@" << symbol.getName();
  else
    os << routine.op->getName();
  os << " at " << analysis.getWidth() << " lanes\n";

  // A value inherits the handle of its own op, of an operand, or of its region.
  DenseMap<Value, Value> handleOf;
  auto printAll = [&](ValueRange values, Value handle) {
    for (Value value : values)
      printValue(value, handleOf[value] = handle);
  };
  printAll(routine.getBody().getArguments(), routine.rootHandle);
  routine.walk([&](Operation *op) {
    if (op->getParentOfType<CombiningOpInterface>())
      return;
    auto on = op->getParentOfType<OnOp>();
    Value executing = on ? on.getHandle() : routine.rootHandle;
    Value handle = executing;
    for (Value operand : op->getOperands()) {
      Value own =
          isHandle(operand.getType()) ? operand : handleOf.lookup(operand);
      if (own && own != routine.rootHandle && !isa<MergeOp>(op))
        handle = own;
    }
    printAll(op->getResults(), handle);
    if (!isa<CombiningOpInterface>(op))
      for (Region &region : op->getRegions())
        if (!region.empty())
          printAll(region.getArguments(), executing);
  });
}

namespace {
struct PrintUniformityPass
    : warp::impl::WarpPrintUniformityBase<PrintUniformityPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    getCheckerDialects(registry);
  }

  void runOnOperation() override {
    OwningOpRef<ModuleOp> copy = getOperation().clone();
    if (failed(verifyWidthOption(copy->getLoc(), width)) ||
        failed(structureControlFlow(*copy)))
      return signalPassFailure();

    DeviceCode code(*copy);
    HandleAnalysis handles(code);
    std::map<unsigned, UniformityAnalysis> analyses;
    AsmState names(*copy);
    for (const Routine &routine : code.getRoutines()) {
      unsigned lanes = routine.getPinnedWidth();
      if (!lanes)
        lanes = width ? width : maxWarpWidth;
      UniformityAnalysis &analysis =
          analyses.try_emplace(lanes, code, handles, lanes).first->second;
      Printer(analysis, handles, names, llvm::outs()).print(routine);
    }
    llvm::outs().flush();
    markAllAnalysesPreserved();
  }
};
} // namespace
