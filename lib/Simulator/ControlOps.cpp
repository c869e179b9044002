//===- ControlOps.cpp - Branches, loops and calls -------------------------===//
//
// Lanes that disagree run one side after the other under a narrower active
// mask, and meet again at the end of the op.
//
//===----------------------------------------------------------------------===//

#include "Lanewise.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::warp;
using namespace mlir::warp::sim;

static void requireBranchOn(Translator &t, const Scalars &scalars) {
  t.emit([=](Warp &warp) {
    return warp.requireDefined(scalars, warp.active, "branches on");
  });
}

/// Runs `region` on the lanes of the slot `waiting` that `takes` accepts, and
/// removes them from it.
template <typename Predicate>
static void emitArm(Translator &t, Region &region, const Scalars &results,
                    Slot waiting, Predicate takes) {
  if (region.empty())
    return;
  Label end = t.makeLabel();
  t.emit([=](Warp &warp) {
    warp.narrowTo(filterLanes(warp.savedLanes(waiting),
                              [&](unsigned lane) { return takes(warp, lane); }),
                  end);
    warp.savedLanes(waiting) &= ~warp.active;
  });
  t.emitCopy(results, t.translateBody(region));
  t.place(end);
}

/// Runs the region of the first case that equals `key`, else `otherwise`.
static void emitSwitch(Translator &t, Operation *op, Value key,
                       ArrayRef<int64_t> cases, MutableArrayRef<Region> regions,
                       Region &otherwise) {
  Scalar scalar = t.getScalar(key);
  Scalars results = t.define(op->getResults());
  requireBranchOn(t, {scalar});
  Slot outer = t.emitSaveActive();
  Slot waiting = t.emitSaveActive();
  for (auto [value, region] : llvm::zip_equal(cases, regions))
    emitArm(
        t, region, results, waiting,
        [=, value = static_cast<uint64_t>(value)](Warp &warp, unsigned lane) {
          return warp.word(scalar, lane) == value;
        });
  emitArm(t, otherwise, results, waiting,
          [](Warp &, unsigned) { return true; });
  t.emitRestoreActive(outer);
}

static void translateFor(Translator &t, scf::ForOp op) {
  Scalar lower = t.getScalar(op.getLowerBound());
  Scalar upper = t.getScalar(op.getUpperBound());
  Scalar step = t.getScalar(op.getStep());
  Scalar counter = t.defineScalar(op.getInductionVar());
  Scalars carried = t.define(op.getRegionIterArgs());
  t.bind(op.getResults(), carried);
  t.emitCopy(counter, lower);
  t.emitCopy(carried, t.get(op.getInitArgs()));
  requireBranchOn(t, {lower, upper, step});

  Bits sign = Bits(!op.getUnsignedCmp()) << (counter.bits - 1);
  Slot outer = t.emitSaveActive();
  Label body = t.makeLabel();
  Label end = t.makeLabel();
  t.emit([=](Warp &warp) -> LogicalResult {
    warp.narrowTo(filterLanes(warp.active,
                              [&](unsigned lane) {
                                return (warp.read(lower, lane) ^ sign) <
                                       (warp.read(upper, lane) ^ sign);
                              }),
                  end);
    if (LaneMask stuck = filterLanes(warp.active, [&](unsigned lane) {
          return (warp.read(step, lane) ^ sign) <= sign;
        }))
      return warp.report(stuck, "has a step that is not positive");
    return success();
  });
  t.place(body);
  t.emitCopy(carried, t.translateBody(op.getRegion()));
  t.emit([=](Warp &warp) -> LogicalResult {
    // Compiled code compares the counter after the step, and would go on.
    if (LaneMask wrapping = filterLanes(warp.active, [&](unsigned lane) {
          return warp.read(step, lane) > lowBits<Bits>(counter.bits) -
                                             (warp.read(counter, lane) ^ sign);
        }))
      return warp.report(wrapping, "overflows its counter");
    warp.active = filterLanes(warp.active, [&](unsigned lane) {
      warp.write(counter, lane,
                 warp.read(counter, lane) + warp.read(step, lane));
      return (warp.read(counter, lane) ^ sign) <
             (warp.read(upper, lane) ^ sign);
    });
    if (warp.active)
      warp.jump(body);
    return success();
  });
  t.place(end);
  t.emitRestoreActive(outer);
}

static void translateWhile(Translator &t, scf::WhileOp op) {
  Scalars carried = t.define(op.getBeforeArguments());
  Scalars results = t.define(op.getResults());
  t.bind(op.getAfterArguments(), results);
  t.emitCopy(carried, t.get(op.getInits()));

  Slot outer = t.emitSaveActive();
  Label start = t.makeLabel();
  Label end = t.makeLabel();
  t.place(start);
  Scalars tested = t.translateBody(op.getBefore());
  if (tested.empty())
    return;
  Scalar condition = tested.front();
  t.emitCopy(results, ArrayRef(tested).drop_front());
  requireBranchOn(t, {condition});
  t.emit([=](Warp &warp) { warp.narrowTo(warp.whereTrue(condition), end); });
  t.emitCopy(carried, t.translateBody(op.getAfter()));
  t.emitJump(start);
  t.place(end);
  t.emitRestoreActive(outer);
}

static void translateCall(Translator &t, func::CallOp op) {
  auto callee =
      dyn_cast_or_null<FunctionOpInterface>(t.lookUpSymbol(op.getCalleeAttr()));
  if (!callee || callee.isExternal()) {
    t.refuse("calls '" + op.getCallee() + "', which has no body to run");
    return;
  }
  t.emit([function = t.getFunction(callee), arguments = t.get(op.getOperands()),
          results = t.define(op.getResults())](Warp &warp) {
    return warp.call(function, arguments, results);
  });
}

static void translateAssert(Translator &t, cf::AssertOp op) {
  Scalar condition = t.getScalar(op.getArg());
  requireBranchOn(t, {condition});
  t.emit([=, message = op.getMsg()](Warp &warp) {
    LaneMask failing = warp.active & ~warp.whereTrue(condition);
    return failing ? warp.fault(failing, "fails: " + message) : Status::Running;
  });
}

void sim::addControlOps(OpTable &table) {
  table.add<scf::IfOp>([](Translator &t, scf::IfOp op) {
    emitSwitch(t, op, op.getCondition(), {1}, op.getThenRegion(),
               op.getElseRegion());
  });
  table.add<scf::IndexSwitchOp>([](Translator &t, scf::IndexSwitchOp op) {
    emitSwitch(t, op, op.getArg(), op.getCases(), op.getCaseRegions(),
               op.getDefaultRegion());
  });
  table.add<scf::ForOp>(translateFor);
  table.add<scf::WhileOp>(translateWhile);
  table.add<scf::ExecuteRegionOp, memref::AllocaScopeOp>([](Translator &t,
                                                            Operation *op) {
    t.emitCopy(t.define(op->getResults()), t.translateBody(op->getRegion(0)));
  });
  table.add<func::CallOp>(translateCall);
  table.add<cf::AssertOp>(translateAssert);
  table.add<LLVM::Trap>([](Translator &t, Operation *) {
    t.emit([](Warp &warp) { return warp.fault(warp.active, "is reached"); });
  });
}
