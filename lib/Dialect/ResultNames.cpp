//===- ResultNames.cpp - The names of results in printed IR ---------------===//

#include "warp/Dialect/WarpOps.h"

using namespace mlir;
using namespace mlir::warp;

/// Names a handle after its set if that is one word, and else `otherwise`.
static void nameHandle(Value handle, OpAsmSetValueNameFn setName,
                       StringRef otherwise = "lanes") {
  if (isa<TileType>(handle.getType()))
    return setName(handle, "tile");
  std::optional<LaneSet> set = getStaticSet(handle.getType());
  std::string spelling = set ? set->str() : "";
  bool isWord = set && spelling.front() != '0' && spelling.back() != ')';
  setName(handle, isWord ? StringRef(spelling) : otherwise);
}

void EntryOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  nameHandle(getResult(), setName);
}

void DivergeOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  nameHandle(getInside(), setName, "inside");
  nameHandle(getOutside(), setName, "outside");
}

void MergeOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  nameHandle(getResult(), setName);
  if (!getValues().empty())
    setName(getValues().front(), "merged");
}

void TileOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  nameHandle(getResult(), setName);
}

void EraseOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  nameHandle(getResult(), setName);
}

void AscribeOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  nameHandle(getResult(), setName);
}

void GroupOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  setName(getResult(), "group");
}

void RankOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  setName(getResult(), "rank");
}

void SizeOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  setName(getResult(), "size");
}

void BallotOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  setName(getMask(), "ballot");
}

void MatchOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  setName(getMask(), "peers");
}

void ElectOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  setName(getResult(), "leader");
}
