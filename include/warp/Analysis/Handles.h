//===- Handles.h - What each handle stands for ------------------*- C++ -*-===//

#ifndef WARP_ANALYSIS_HANDLES_H
#define WARP_ANALYSIS_HANDLES_H

#include "warp/Analysis/DeviceCode.h"
#include "warp/Dialect/WarpOps.h"

#include <deque>

namespace mlir::warp {

/// The identity of a set of lanes, shared by all its names and views.
struct LaneNode {
  /// A set that holds this one; null for the lanes that start the routine.
  const LaneNode *parent = nullptr;
  /// For a `dyn` half, its split.
  DivergeOp split;
  /// For a static half, its lanes and those of `parent`.
  uint64_t bits = 0;
  uint64_t parentBits = 0;

  bool contains(const LaneNode *other) const;
};

/// A list of values on which all lanes of a group agree.
struct GroupKeys {
  Value key;
  /// The handle that added `key`. As a key, it stands for this whole list.
  Value handle;
  const GroupKeys *rest;
};

/// Two lanes of a warp that run an op together are in the same group of a
/// handle if they are in `bound` and in one tile, and agree on all `keys`.
struct HandleInfo {
  const LaneNode *lanes = nullptr;
  LaneSet bound = LaneSet::all();
  unsigned tileSize = maxWarpWidth;
  /// Conditions and labels. Where the IR has no value for a key, such as the
  /// group of a `dyn` argument or the side of a split by a mask, it is a
  /// handle.
  const GroupKeys *keys = nullptr;
  /// Whether each group has every lane of `bound` in its tile.
  bool isExact = true;
  /// For a static type: the outermost set from which it is cut by static sets,
  /// and the lanes of that one.
  const LaneNode *family = nullptr;
  uint64_t familyBits = 0;
  /// A handle each of whose groups holds whole groups of this one, if any.
  const HandleInfo *wider = nullptr;

  bool hasKey(Value key) const;
  /// The lanes that the group of `lane` may have.
  uint64_t getGroupBound(unsigned lane, unsigned width) const {
    return bound.getMask(width) & tileLanes(lane, tileSize);
  }
};

/// Follows every handle of the device code back to its routine's root.
class HandleAnalysis {
public:
  explicit HandleAnalysis(const DeviceCode &code);

  /// Null if `handle` comes from a merge of sets that do not fit together, or
  /// from an op that cannot make a handle.
  const HandleInfo *lookup(Value handle) const { return infos.lookup(handle); }

  /// Whether `value` is a key of some handle.
  bool isKey(Value value) const { return keyValues.find(value); }

private:
  void visitRoot(Value handle);
  void visit(Operation *op);
  void visitDiverge(DivergeOp op, const HandleInfo &parent);
  void visitMerge(MergeOp op, const HandleInfo &lhs);
  void narrowToType(HandleInfo &info, Type type);
  void setStaticLanes(HandleInfo &info, uint64_t bits);
  void addKey(HandleInfo &info, Value key, Value handle);
  void define(Value handle, const HandleInfo &info);

  detail::AddressMap<Value, const HandleInfo *> infos;
  detail::AddressMap<Value, bool> keyValues;
  DenseMap<std::tuple<const LaneNode *, uint64_t, uint64_t>, const LaneNode *>
      staticNodes;
  std::deque<HandleInfo> infoStorage;
  std::deque<LaneNode> nodeStorage;
  std::deque<GroupKeys> keyStorage;
};

/// The handle that a collective, call, `warp.diverge` or `warp.on` acts on.
Value getUsedHandle(Operation *op);

} // namespace mlir::warp

#endif // WARP_ANALYSIS_HANDLES_H
