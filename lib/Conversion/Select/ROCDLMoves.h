//===- ROCDLMoves.h - Moving words between lanes on AMD chips ---*- C++ -*-===//

#ifndef WARP_LIB_CONVERSION_SELECT_ROCDLMOVES_H
#define WARP_LIB_CONVERSION_SELECT_ROCDLMOVES_H

#include "LaneTarget.h"

namespace mlir::warp::amd {

/// A row is the 16 lanes within which most DPP controls move data.
constexpr unsigned rowSize = 16;
constexpr unsigned allRows = 0xF;

/// Values of the DPP_CTRL field. Those below 0x100 permute each four lanes.
enum Dpp : uint16_t {
  KeepLanes = 0xE4,
  RowShiftLeft = 0x100,   // Plus n: reads n lanes up.
  RowShiftRight = 0x110,  // Plus n: reads n lanes down.
  RowRotateRight = 0x120, // Plus n.
  WaveShiftLeft = 0x130,
  WaveShiftRight = 0x138,
  WaveRotateRight = 0x13C,
  RowMirror = 0x140,
  RowHalfMirror = 0x141,
  RowBroadcast15 = 0x142, // The last lane of the row below.
  RowBroadcast31 = 0x143, // Lane 31, in rows 2 and 3.
  RowShare = 0x150,       // Plus the lane of each row.
  RowXorMask = 0x160,     // Plus the mask.
};

/// Lanes without a source, or outside `rows`, get `old`. With no `old`, their
/// result must not be used, and LLVM can fold the move into its user.
Values moveByDpp(Emitter &emit, ValueRange words, unsigned control,
                 ValueRange old = {}, unsigned rows = allRows);

/// Each lane reads, from the other row of its 32 lanes, the lane that its
/// nibble of `selectors` names.
Values swapRows(Emitter &emit, ValueRange words, uint64_t selectors);

/// Every lane reads `lane`, on which all running lanes agree.
Values readLane(Emitter &emit, ValueRange words, Value lane);

/// The running lanes, of any group, whose `predicate` is true.
Value ballotRunning(Emitter &emit, Value predicate);

/// Lanes that the step of `visitLeaders` has served, and its new values.
struct LeaderStep {
  Value isServed;
  Values values;
};

/// Calls `step` with the lowest lane of `pending`, which is not empty, until
/// every lane of it has been served. The step must serve at least that lane.
Values visitLeaders(Emitter &emit, Value pending, ValueRange values,
                    function_ref<LeaderStep(Value, ValueRange)> step);

/// The cheapest way that `chip` has to read `source`.
Values read(Emitter &emit, const Chip &chip, const Group &group,
            ValueRange words, const Source &source);

} // namespace mlir::warp::amd

#endif // WARP_LIB_CONVERSION_SELECT_ROCDLMOVES_H
