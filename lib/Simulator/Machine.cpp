//===- Machine.cpp - Warps, blocks and their memory -----------------------===//

#include "Machine.h"

#include "warp/Dialect/Kernels.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::warp;
using namespace mlir::warp::sim;

static constexpr unsigned maxCallDepth = 1024;
static constexpr uint64_t maxPrivateBytes = uint64_t(512) << 10;
static constexpr uint64_t maxRegisterBytes = uint64_t(2) << 30;

/// Steps before the next warp has its turn, so that one may wait for another.
static constexpr uint64_t stepsPerTurn = 4096;
static constexpr uint64_t stepsPerPoll = 256;

//===----------------------------------------------------------------------===//
// Buffer
//===----------------------------------------------------------------------===//

Buffer::Buffer(const StaticBuffer &description)
    : storage(description.contents), constant(description.isConstant) {
  if (storage.empty()) {
    storage.resize(description.size);
    unwritten.resize(description.size, true);
  }
  bytes = storage;
}

std::optional<Bits> Buffer::load(uint64_t offset, unsigned count) const {
  if (!unwritten.empty() &&
      unwritten.find_first_in(offset, offset + count) >= 0)
    return std::nullopt;
  return readBits(&bytes[offset], count);
}

void Buffer::store(uint64_t offset, unsigned count, Bits value) {
  if (!unwritten.empty())
    unwritten.reset(offset, offset + count);
  writeBits(&bytes[offset], count, value);
}

//===----------------------------------------------------------------------===//
// Registers
//===----------------------------------------------------------------------===//

Warp::Warp(ThreadBlock &block, unsigned index)
    : block(block), index(index), width(block.program.target.width),
      live(lowLanes(std::min(width, block.countThreads() - index * width))) {}

LaneMask Warp::anyUndefined(ArrayRef<Scalar> scalars) {
  LaneMask lanes = 0;
  for (Scalar scalar : scalars)
    lanes |= undefined(scalar);
  return lanes;
}

LaneMask Warp::whereTrue(Scalar scalar) {
  return filterLanes(active,
                     [&](unsigned lane) { return read(scalar, lane) != 0; });
}

void Warp::write(Scalar scalar, unsigned lane, Bits value, bool isDefined) {
  value &= lowBits(scalar.bits);
  words(scalar.slot)[lane] = static_cast<uint64_t>(value);
  if (scalar.isWide())
    words(scalar.slot + 1)[lane] = static_cast<uint64_t>(value >> 64);
  undefined(scalar) &= ~laneBit(lane);
  undefined(scalar) |= LaneMask(!isDefined) << lane;
}

void Warp::fill(Scalar scalar, Bits value) {
  value &= lowBits(scalar.bits);
  std::fill_n(words(scalar.slot), width, static_cast<uint64_t>(value));
  if (scalar.isWide())
    std::fill_n(words(scalar.slot + 1), width,
                static_cast<uint64_t>(value >> 64));
  undefined(scalar) = 0;
}

void Warp::copy(Scalar to, Scalar from, LaneMask lanes) {
  for (unsigned part = 0; part <= to.isWide(); ++part) {
    uint64_t *target = words(to.slot + part);
    const uint64_t *source = words(from.slot + part);
    if (lanes == live) {
      std::copy_n(source, width, target);
      continue;
    }
    for (unsigned lane : LanesOf(lanes))
      target[lane] = source[lane];
  }
  undefined(to) = (undefined(to) & ~lanes) | (undefined(from) & lanes);
}

void Warp::copyLane(ArrayRef<Scalar> to, unsigned lane, Warp &source,
                    ArrayRef<Scalar> from, unsigned sourceLane) {
  for (auto [target, value] : llvm::zip_equal(to, from))
    write(target, lane, source.read(value, sourceLane),
          !hasLane(source.undefined(value), sourceLane));
}

void Warp::makeUndefined(ArrayRef<Scalar> scalars, LaneMask lanes) {
  for (Scalar scalar : scalars)
    undefined(scalar) |= lanes;
}

//===----------------------------------------------------------------------===//
// Control
//===----------------------------------------------------------------------===//

Status Warp::start() {
  const Function &kernel = block.program.functions.front();
  active = live;
  freePrivateSince(0);
  jump(kernel.entry);
  instruction = next;
  return succeeded(pushFrame(kernel, {})) ? Status::Running : Status::Fault;
}

Status Warp::run(uint64_t steps) {
  Status status = Status::Running;
  for (; steps > 0 && status == Status::Running; --steps) {
    instruction = next++;
    if (block.statistics.steps++ == block.stepLimit) {
      report(active, "is still running after " + Twine(block.launch.maxSteps) +
                         " steps")
              .attachNote()
          << "if the kernel does end, raise the limit with '--max-steps'";
      return Status::Fault;
    }
    if (block.statistics.steps % stepsPerPoll == 0 && block.isStopped())
      return Status::Fault;
    status = instruction->run(*this);
  }
  return status;
}

void Warp::jump(Label label) {
  const Program &program = block.program;
  next = &program.code[program.labels[llvm::to_underlying(label)]];
}

LogicalResult Warp::pushFrame(const Function &function,
                              ArrayRef<Scalar> results) {
  if (frames.size() > maxCallDepth)
    return report(active, "nests calls deeper than the limit of " +
                              Twine(maxCallDepth));
  size_t first = frames.empty() ? 0 : frames.back().endSlot;
  size_t end = first + function.slotCount;
  if (end * width * sizeof(uint64_t) * block.countWarps() > maxRegisterBytes)
    return report(active, "needs more than the limit of 2 GiB for the "
                          "registers of a block");
  if (stackUndefined.size() < end) {
    stackWords.resize(end * width);
    stackUndefined.resize(end);
  }
  frames.push_back({first, end, instruction, results});
  selectFrame();
  return success();
}

void Warp::selectFrame() {
  frameWords = stackWords.data() + frames.back().firstSlot * width;
  frameUndefined = stackUndefined.data() + frames.back().firstSlot;
}

void Warp::passValues(const Frame &to, ArrayRef<Scalar> targets,
                      const Frame &from, ArrayRef<Scalar> sources) {
  for (auto [target, source] : llvm::zip_equal(targets, sources)) {
    size_t targetSlot = to.firstSlot + target.slot;
    size_t sourceSlot = from.firstSlot + source.slot;
    std::copy_n(&stackWords[sourceSlot * width],
                source.isWide() ? 2 * width : width,
                &stackWords[targetSlot * width]);
    stackUndefined[targetSlot] = stackUndefined[sourceSlot];
  }
}

Status Warp::call(unsigned function, ArrayRef<Scalar> arguments,
                  ArrayRef<Scalar> results) {
  const Function &callee = block.program.functions[function];
  if (failed(pushFrame(callee, results)))
    return Status::Fault;
  passValues(frames.back(), callee.arguments, frames.end()[-2], arguments);
  jump(callee.entry);
  return Status::Running;
}

Status Warp::returnValues(ArrayRef<Scalar> values) {
  Frame frame = frames.pop_back_val();
  if (frames.empty())
    return Status::Done;
  passValues(frames.back(), frame.results, frame, values);
  selectFrame();
  next = frame.call + 1;
  return Status::Running;
}

Status Warp::runSubroutine(Label label, LaneMask lanes) {
  llvm::SaveAndRestore savedInstruction(instruction);
  llvm::SaveAndRestore savedNext(next);
  llvm::SaveAndRestore savedActive(active, lanes);
  jump(label);
  return run(UINT64_MAX) == Status::Done ? Status::Running : Status::Fault;
}

Status Warp::arrive() {
  if (active == live)
    return Status::Waiting;
  return fault(active, "waits for the whole block, but misses " +
                           describeLanes(live & ~active));
}

bool Warp::standsWith(const Warp &other) const {
  return instruction == other.instruction &&
         llvm::equal(frames, other.frames, [](const Frame &a, const Frame &b) {
           return a.call == b.call;
         });
}

//===----------------------------------------------------------------------===//
// Memory and faults
//===----------------------------------------------------------------------===//

Buffer *Warp::findBuffer(uint64_t id) {
  if (id < block.buffers.size())
    return &block.buffers[id];
  id -= block.buffers.size();
  return id < privateBuffers.size() ? &privateBuffers[id].buffer : nullptr;
}

FailureOr<uint64_t> Warp::allocatePrivate(unsigned lane, uint64_t bytes) {
  if (bytes > maxPrivateBytes - privateBytes[lane] ||
      privateBuffers.size() >= maxPrivateBytes)
    return report(laneBit(lane), "needs more than the limit of 512 KiB of "
                                 "private memory for a thread");
  privateBytes[lane] += bytes;
  StaticBuffer description;
  description.size = bytes;
  privateBuffers.push_back({Buffer(description), lane});
  return block.buffers.size() + privateBuffers.size() - 1;
}

void Warp::freePrivateSince(size_t mark) {
  for (; privateBuffers.size() > mark; privateBuffers.pop_back()) {
    const PrivateBuffer &last = privateBuffers.back();
    privateBytes[last.lane] -= last.buffer.size();
  }
}

InFlightDiagnostic Warp::report(LaneMask lanes, const Twine &message) const {
  const Dim3 &grid = block.launch.grid;
  std::string blockName = std::to_string(block.id[0]);
  if (grid[1] > 1 || grid[2] > 1)
    blockName =
        llvm::formatv("({0}, {1}, {2})", block.id[0], block.id[1], block.id[2]);
  Operation *op = instruction->op;
  InFlightDiagnostic diag = emitError(op->getLoc());
  diag << "'" << op->getName() << "' " << message << " (block " << blockName
       << ", warp " << index << ", " << describeLanes(lanes) << ")";

  constexpr size_t maxCallsShown = 8;
  for (size_t depth = frames.size();
       depth > 1 && frames.size() - depth < maxCallsShown; --depth)
    diag.attachNote(frames[depth - 1].call->op->getLoc()) << "called from here";
  return diag;
}

Status Warp::fault(LaneMask lanes, const Twine &message) const {
  report(lanes, message).report();
  return Status::Fault;
}

LogicalResult Warp::requireDefined(ArrayRef<Scalar> scalars, LaneMask lanes,
                                   StringRef use) {
  if (LaneMask culprits = anyUndefined(scalars) & lanes)
    return report(culprits, use + " an undefined value");
  return success();
}

//===----------------------------------------------------------------------===//
// ThreadBlock
//===----------------------------------------------------------------------===//

ThreadBlock::ThreadBlock(const Program &program, const Launch &launch)
    : program(program), launch(launch) {
  for (const StaticBuffer &description : program.buffers)
    buffers.emplace_back(description);
  warps.reserve(countWarps());
  for (unsigned index = 0; index < countWarps(); ++index)
    warps.emplace_back(*this, index);
}

unsigned ThreadBlock::countThreads() const {
  return warp::countThreads(launch.block);
}

unsigned ThreadBlock::countWarps() const {
  return llvm::divideCeil(countThreads(), program.target.width);
}

LogicalResult ThreadBlock::run(Dim3 blockId, ArrayRef<Bits> arguments) {
  // Starting a block may take long, and counts no steps.
  if (isStopped())
    return failure();
  id = blockId;
  ++statistics.blocks;
  statistics.warps += warps.size();
  stepLimit = llvm::SaturatingAdd(statistics.steps, launch.maxSteps);
  for (auto [buffer, description] : llvm::zip(buffers, program.buffers))
    if (description.isPerBlock)
      buffer = Buffer(description);
  for (Warp &warp : warps) {
    if (warp.start() == Status::Fault)
      return failure();
    for (auto [scalar, value] :
         llvm::zip_equal(program.functions.front().arguments, arguments))
      warp.fill(scalar, value);
  }

  SmallVector<Status, 32> states(warps.size(), Status::Running);
  // In one fixed order, a kernel that lacks a barrier could always be lucky.
  bool isReversed = (id[0] + id[1] + id[2]) % 2 == 1;
  while (true) {
    for (size_t turn = 0; turn < warps.size(); ++turn) {
      size_t index = isReversed ? warps.size() - 1 - turn : turn;
      Status &state = states[index];
      if (state == Status::Running)
        state = warps[index].run(stepsPerTurn);
      if (state == Status::Fault)
        return failure();
    }
    if (llvm::is_contained(states, Status::Running))
      continue;
    if (!llvm::is_contained(states, Status::Waiting))
      return success();
    if (failed(releaseBarrier(states)))
      return failure();
    llvm::fill(states, Status::Running);
  }
}

LogicalResult ThreadBlock::releaseBarrier(ArrayRef<Status> states) {
  const Warp &first =
      warps[llvm::find(states, Status::Waiting) - states.begin()];
  for (auto [other, state] : llvm::zip_equal(warps, states)) {
    if (state == Status::Waiting && other.standsWith(first))
      continue;
    bool hasEnded = state == Status::Done;
    InFlightDiagnostic diag = first.report(
        first.active, "waits for the whole block, but warp " +
                          Twine(other.index) +
                          (hasEnded ? " has ended" : " waits elsewhere"));
    if (!hasEnded) {
      Operation *op = other.getInstruction().op;
      diag.attachNote(op->getLoc())
          << "warp " << other.index << " waits here"
          << (op == first.getInstruction().op ? ", in another call" : "");
    }
    return diag;
  }
  ++statistics.barriers;
  const TeamAction &action = first.getInstruction().onceAllArrive;
  return failure(action && action(warps) == Status::Fault);
}
