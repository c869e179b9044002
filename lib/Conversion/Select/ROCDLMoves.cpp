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

/// Moves each word. One that holds 16 bits moves as 16 bits, so that LLVM need
/// not clear the rest.
static Values moveEach(Emitter &emit, ValueRange words,
                       function_ref<Value(Value, size_t)> move) {
  Values moved;
  for (auto [index, word] : llvm::enumerate(words)) {
    auto extension = word.getDefiningOp<arith::ExtUIOp>();
    bool isHalf = extension && extension.getIn().getType().isInteger(16);
    moved.push_back(emit.resize(move(isHalf ? extension.getIn() : word, index),
                                word.getType()));
  }
  return moved;
}

Values amd::moveByDpp(Emitter &emit, ValueRange words, unsigned control,
                      ValueRange old, unsigned rows) {
  return moveEach(emit, words, [&](Value word, size_t index) {
    Type type = word.getType();
    Value kept =
        old.empty() ? emit.constant(type, 0) : emit.resize(old[index], type);
    return ROCDL::DPPUpdateOp::create(emit, type, kept, word, control, rows,
                                      /*bankMask=*/0xF,
                                      /*boundCtrl=*/old.empty());
  });
}

Values amd::swapRows(Emitter &emit, ValueRange words, uint64_t selectors) {
  Value low = emit.i32(selectors);
  Value high = emit.i32(selectors >> 32);
  return moveEach(emit, words, [&](Value word, size_t) {
    return ROCDL::PermlaneX16Op::create(emit, word.getType(), word, word, low,
                                        high, /*fi=*/false,
                                        /*boundControl=*/true);
  });
}

Values amd::readLane(Emitter &emit, ValueRange words, Value lane) {
  return moveEach(emit, words, [&](Value word, size_t) {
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
  ValueRange current = loop.getBeforeArguments();
  LeaderStep next = step(emit.lowestLane(current[0]), current.drop_front());
  Value unserved = emit.bitNot(ballotRunning(emit, next.isServed));
  next.values.insert(next.values.begin(), emit.bitAnd(current[0], unserved));
  scf::ConditionOp::create(emit, emit.ne(next.values[0], 0), next.values);

  emit.setInsertionPointToStart(loop.getAfterBody());
  scf::YieldOp::create(emit, loop.getAfterArguments());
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
    if (reach == rowSize) {
      emit.use(SelectionRule::AmdRowShare);
      return moveByDpp(emit, words, RowShare + offset);
    }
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
  // A lane that will not use what it reads may name no lane at all.
  lane = emit.target.freeze(emit, lane);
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
  auto fetch = [&](Value leader, ValueRange found) -> LeaderStep {
    Value source = readLane(emit, wanted, leader)[0];
    Value isServed = emit.eq(wanted, source);
    Values fetched = readLane(emit, words, source);
    return {isServed, emit.selectEach(isServed, fetched, found)};
  };
  Value pending = ballotRunning(emit, isFar);
  return emit.guard(
      emit.ne(pending, 0),
      [&] { return visitLeaders(emit, pending, near, fetch); }, near);
}

Values amd::read(Emitter &emit, const Chip &chip, const Group &group,
                 ValueRange words, const Source &source) {
  if (std::optional<int64_t> lane = getConstantIntValue(source.lane)) {
    emit.use(SelectionRule::AmdReadLane);
    return readLane(emit, words, emit.i32(*lane & (emit.width - 1)));
  }
  if (source.isUniform) {
    emit.use(SelectionRule::AmdReadUniformLane);
    return readLane(emit, words, source.lane);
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
  // The instruction ignores the high bits of a lane's number.
  return permute(emit, words,
                 source.mode == ShuffleMode::Xor
                     ? emit.bitXor(emit.unmaskedLane(), source.offset)
                     : source.lane);
}
