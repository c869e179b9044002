//===- ROCDLMoves.cpp - Moving words between lanes on AMD chips -----------===//
//
// DPP, `permlane` and `readlane` stay in the vector unit. `ds_swizzle` and
// `ds_bpermute` go through the crossbar of workgroup memory, which is slower.
//
//===----------------------------------------------------------------------===//

#include "ROCDLMoves.h"

#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::warp;
using namespace mlir::warp::amd;

static constexpr unsigned halfWave = 32;

Values amd::moveByDpp(Emitter &emit, ValueRange words, unsigned control,
                      ValueRange old, unsigned rows) {
  Values moved;
  for (auto [index, word] : llvm::enumerate(words))
    moved.push_back(ROCDL::DPPUpdateOp::create(
        emit, word.getType(), old.empty() ? emit.i32(0) : old[index], word,
        control, rows, /*bankMask=*/0xF, /*boundCtrl=*/old.empty()));
  return moved;
}

Values amd::swapRows(Emitter &emit, ValueRange words, uint64_t selectors) {
  Value low = emit.i32(selectors);
  Value high = emit.i32(selectors >> 32);
  return llvm::map_to_vector<4>(words, [&](Value word) -> Value {
    return ROCDL::PermlaneX16Op::create(emit, word.getType(), word, word, low,
                                        high, /*fi=*/false,
                                        /*boundControl=*/true);
  });
}

Values amd::readLane(Emitter &emit, ValueRange words, Value lane) {
  return llvm::map_to_vector<4>(words, [&](Value word) -> Value {
    return ROCDL::ReadlaneOp::create(emit, word.getType(), word, lane);
  });
}

Value amd::ballotRunning(Emitter &emit, Value predicate) {
  return ROCDL::BallotOp::create(emit, emit.getIntegerType(emit.width),
                                 predicate);
}

Values amd::visitLeaders(Emitter &emit, Value pending, ValueRange values,
                         function_ref<LeaderStep(Value, ValueRange)> step) {
  Values carried = {pending};
  llvm::append_range(carried, values);
  auto loop = scf::WhileOp::create(emit, ValueRange(carried).getTypes(),
                                   carried, nullptr, nullptr);
  OpBuilder::InsertionGuard restore(emit);
  emit.setInsertionPointToStart(loop.getBeforeBody());
  scf::ConditionOp::create(emit, emit.ne(loop.getBeforeArguments()[0], 0),
                           loop.getBeforeArguments());

  emit.setInsertionPointToStart(loop.getAfterBody());
  ValueRange current = loop.getAfterArguments();
  LeaderStep next = step(emit.lowestLane(current[0]), current.drop_front());
  Value unserved = emit.bitNot(ballotRunning(emit, next.isServed));
  next.values.insert(next.values.begin(), emit.bitAnd(current[0], unserved));
  scf::YieldOp::create(emit, next.values);
  return loop.getResults().drop_front();
}

static Values swapHalves(Emitter &emit, ValueRange words) {
  return llvm::map_to_vector<4>(words, [&](Value word) -> Value {
    return LLVM::CallIntrinsicOp::create(
               emit, word.getType(),
               emit.getStringAttr("llvm.amdgcn.permlane64"), word)
        .getResult(0);
  });
}

/// In its bit mode, `ds_swizzle` reads lane `(lane & keep | set) ^ flip` of
/// each 32.
static Values swizzle(Emitter &emit, ValueRange words, unsigned keep,
                      unsigned set, unsigned flip) {
  emit.use(SelectionRule::AmdSwizzle);
  Value pattern = emit.i32(flip << 10 | set << 5 | keep);
  return llvm::map_to_vector<4>(words, [&](Value word) -> Value {
    return ROCDL::DsSwizzleOp::create(emit, word.getType(), word, pattern);
  });
}

static Values permuteQuads(Emitter &emit, ValueRange words,
                           function_ref<unsigned(unsigned)> sourceOf) {
  emit.use(SelectionRule::AmdQuadPermute);
  unsigned control = 0;
  for (unsigned lane : llvm::seq(4U))
    control |= sourceOf(lane) << 2 * lane;
  return moveByDpp(emit, words, control);
}

static Values readXor(Emitter &emit, const Chip &chip, ValueRange words,
                      unsigned flip) {
  if (flip < 4)
    return permuteQuads(emit, words,
                        [&](unsigned lane) { return lane ^ flip; });
  if (flip == 7 || flip == 15) {
    emit.use(SelectionRule::AmdMirror);
    return moveByDpp(emit, words, flip == 7 ? RowHalfMirror : RowMirror);
  }
  if (flip == 8) {
    emit.use(SelectionRule::AmdRowRotate);
    return moveByDpp(emit, words, RowRotateRight + 8);
  }
  if (flip < rowSize && chip.has(Chip::RowXor)) {
    emit.use(SelectionRule::AmdRowXor);
    return moveByDpp(emit, words, RowXorMask + flip);
  }
  if (flip < halfWave && chip.has(Chip::RowXor)) {
    emit.use(SelectionRule::AmdSwapRows);
    return swapRows(emit, words,
                    0xFEDCBA9876543210 ^
                        0x1111111111111111 * uint64_t(flip % rowSize));
  }
  if (flip < halfWave)
    return swizzle(emit, words, halfWave - 1, 0, flip);
  if (flip == halfWave && chip.has(Chip::HalfWavePermute)) {
    emit.use(SelectionRule::AmdSwapHalves);
    return swapHalves(emit, words);
  }
  return {};
}

/// Gives no values if the chip has no instruction for the pattern.
static Values readPattern(Emitter &emit, const Chip &chip, ValueRange words,
                          ShuffleMode mode, unsigned offset, unsigned reach) {
  if (mode == ShuffleMode::Xor)
    return readXor(emit, chip, words, offset);
  if (mode == ShuffleMode::Index) {
    if (reach <= 4)
      return permuteQuads(emit, words, [&](unsigned lane) {
        return (lane & ~(reach - 1)) | offset;
      });
    if (reach < emit.width)
      return swizzle(emit, words, halfWave - reach, offset, 0);
    return {};
  }
  if (mode == ShuffleMode::Rotate) {
    if (reach != rowSize)
      return {};
    emit.use(SelectionRule::AmdRowRotate);
    return moveByDpp(emit, words, RowRotateRight + rowSize - offset);
  }

  bool isUp = mode == ShuffleMode::Up;
  if (reach == rowSize) {
    emit.use(SelectionRule::AmdRowShift);
    return moveByDpp(emit, words,
                     (isUp ? RowShiftRight : RowShiftLeft) + offset, words);
  }
  if (reach == emit.width && offset == 1 && chip.has(Chip::WaveDpp)) {
    emit.use(SelectionRule::AmdWaveShift);
    return moveByDpp(emit, words, isUp ? WaveShiftRight : WaveShiftLeft, words);
  }
  return {};
}

static Values permute(Emitter &emit, ValueRange words, Value lane) {
  Value byteAddress = emit.shl(lane, 2);
  return llvm::map_to_vector<4>(words, [&](Value word) -> Value {
    return ROCDL::DsBpermuteOp::create(emit, word.getType(), byteAddress, word);
  });
}

/// Reads any of 64 lanes on a chip whose `ds_bpermute` reaches only 32.
static Values permuteAcrossHalves(Emitter &emit, const Group &group,
                                  ValueRange words, Value lane) {
  Value isFar =
      emit.ne(emit.bitAnd(emit.bitXor(lane, emit.lane()), halfWave), 0);
  Values near = permute(emit, words, lane);
  if (group.wholeWarpRuns) {
    emit.use(SelectionRule::AmdPermuteBothHalves);
    return emit.selectEach(isFar, permute(emit, swapHalves(emit, words), lane),
                           near);
  }
  // The swap would pass a word through the lane opposite its owner, which may
  // not be running. Fetch each distinct far word on its own instead.
  emit.use(SelectionRule::AmdPermuteByLoop);
  Value wanted = emit.bitAnd(lane, emit.width - 1);
  return visitLeaders(emit, ballotRunning(emit, isFar), near,
                      [&](Value leader, ValueRange found) -> LeaderStep {
                        Value source = readLane(emit, wanted, leader)[0];
                        Value isServed = emit.eq(wanted, source);
                        Values fetched = readLane(emit, words, source);
                        return {isServed,
                                emit.selectEach(isServed, fetched, found)};
                      });
}

Values amd::read(Emitter &emit, const Chip &chip, const Group &group,
                 ValueRange words, const Source &source) {
  if (std::optional<int64_t> lane = getConstantIntValue(source.lane)) {
    emit.use(SelectionRule::AmdReadLane);
    return readLane(emit, words, emit.i32(*lane & (emit.width - 1)));
  }
  if (source.mode)
    if (std::optional<int64_t> offset = getConstantIntValue(source.offset))
      if (Values moved = readPattern(emit, chip, words, *source.mode, *offset,
                                     source.reach);
          !moved.empty())
        return moved;
  if (source.reach > halfWave && chip.has(Chip::HalfWavePermute))
    return permuteAcrossHalves(emit, group, words, source.lane);
  emit.use(SelectionRule::AmdPermute);
  return permute(emit, words, source.lane);
}
