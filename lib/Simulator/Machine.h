//===- Machine.h - Warps, blocks and their memory ---------------*- C++ -*-===//

#ifndef WARP_LIB_SIMULATOR_MACHINE_H
#define WARP_LIB_SIMULATOR_MACHINE_H

#include "Numbers.h"
#include "Program.h"
#include "warp/Dialect/LaneSet.h"
#include "llvm/ADT/BitVector.h"

namespace mlir::warp::sim {

/// Bit `i` stands for lane `i`.
using LaneMask = uint64_t;

inline LaneMask laneBit(unsigned lane) { return LaneMask(1) << lane; }
inline bool hasLane(LaneMask mask, unsigned lane) { return mask >> lane & 1; }
inline unsigned firstLane(LaneMask mask) { return llvm::countr_zero(mask); }

/// The lanes of a mask, lowest first, for a range-based loop.
struct LanesOf {
  explicit LanesOf(LaneMask mask) : rest(mask) {}
  LanesOf begin() const { return *this; }
  static LanesOf end() { return LanesOf(0); }
  bool operator!=(LanesOf other) const { return rest != other.rest; }
  unsigned operator*() const { return firstLane(rest); }
  void operator++() { rest &= rest - 1; }

  LaneMask rest;
};

/// The lanes of `mask` for which `predicate(lane)` holds.
template <typename Predicate>
LaneMask filterLanes(LaneMask mask, Predicate predicate) {
  LaneMask kept = 0;
  for (unsigned lane : LanesOf(mask))
    if (predicate(lane))
      kept |= laneBit(lane);
  return kept;
}

/// One allocation. Every access to memory goes through `load` and `store`.
class Buffer {
public:
  /// Uses the bytes of an argument.
  explicit Buffer(Array &array)
      : bytes(array.getBytes()), constant(array.isReadOnly()) {}
  explicit Buffer(const StaticBuffer &description);
  Buffer(Buffer &&) = default;
  Buffer &operator=(Buffer &&) = default;

  uint64_t size() const { return bytes.size(); }
  bool isConstant() const { return constant; }

  /// Nothing if some of the bytes were never written.
  std::optional<Bits> load(uint64_t offset, unsigned count) const;
  void store(uint64_t offset, unsigned count, Bits value);

private:
  std::vector<uint8_t> storage;
  MutableArrayRef<uint8_t> bytes;
  /// Empty if the buffer was defined from the start.
  llvm::BitVector unwritten;
  bool constant = false;
};

class ThreadBlock;

/// The lanes of one warp, which run each instruction together. An instruction
/// may overwrite its results in inactive lanes, because they never read them.
class Warp {
public:
  Warp(ThreadBlock &block, unsigned index);
  Warp(Warp &&) = default;

  ThreadBlock &block;
  const unsigned index;
  const unsigned width;
  /// The lanes that hold a thread.
  const LaneMask live;
  /// The lanes that run the current instruction.
  LaneMask active = 0;

  uint64_t *words(Slot slot) { return frameWords + size_t(slot) * width; }
  LaneMask &undefined(Scalar scalar) { return frameUndefined[scalar.slot]; }
  /// The lanes in which any of `scalars` is undefined.
  LaneMask anyUndefined(ArrayRef<Scalar> scalars);
  /// A set of lanes that control flow keeps in a slot.
  LaneMask &savedLanes(Slot slot) { return *words(slot); }

  Bits read(Scalar scalar, unsigned lane) {
    Bits low = words(scalar.slot)[lane];
    return scalar.isWide() ? Bits(words(scalar.slot + 1)[lane]) << 64 | low
                           : low;
  }
  /// Reads a scalar of up to 64 bits.
  uint64_t word(Scalar scalar, unsigned lane) {
    return words(scalar.slot)[lane];
  }
  /// The active lanes in which `scalar` is not zero.
  LaneMask whereTrue(Scalar scalar);

  /// Truncates `value` to the scalar.
  void write(Scalar scalar, unsigned lane, Bits value, bool isDefined = true);
  void fill(Scalar scalar, Bits value);
  void copy(Scalar to, Scalar from, LaneMask lanes);
  /// Gives `to` in `lane` what `from` is in `sourceLane` of `source`.
  void copyLane(ArrayRef<Scalar> to, unsigned lane, Warp &source,
                ArrayRef<Scalar> from, unsigned sourceLane);
  void makeUndefined(ArrayRef<Scalar> scalars, LaneMask lanes);

  /// Enters the kernel, whose arguments the caller then fills.
  Status start();
  /// Runs up to `steps` instructions.
  Status run(uint64_t steps);
  void jump(Label label);
  /// Goes on with `lanes`, or at `ifNone` if there are none.
  void narrowTo(LaneMask lanes, Label ifNone) {
    active = lanes;
    if (!lanes)
      jump(ifNone);
  }
  Status call(unsigned function, ArrayRef<Scalar> arguments,
              ArrayRef<Scalar> results);
  Status returnValues(ArrayRef<Scalar> values);
  /// Runs `lanes` from `label` to an instruction that says `Done`.
  Status runSubroutine(Label label, LaneMask lanes);
  /// Waits at a barrier.
  Status arrive();
  const Instruction &getInstruction() const { return *instruction; }
  /// Whether `other` stands at the same instruction, through the same calls.
  bool standsWith(const Warp &other) const;

  /// Null if the buffer was freed.
  Buffer *findBuffer(uint64_t id);
  /// Makes a buffer for `lane`, and returns its id.
  FailureOr<uint64_t> allocatePrivate(unsigned lane, uint64_t bytes);
  size_t markPrivate() const { return privateBuffers.size(); }
  void freePrivateSince(size_t mark);

  /// Reports "'op' `message` (block, warp, `lanes`)" at the current op.
  InFlightDiagnostic report(LaneMask lanes, const Twine &message) const;
  Status fault(LaneMask lanes, const Twine &message) const;
  /// Faults unless `scalars` are defined in `lanes`. `use` says what the op
  /// does with them, as in "branches on".
  LogicalResult requireDefined(ArrayRef<Scalar> scalars, LaneMask lanes,
                               StringRef use);

private:
  struct Frame {
    size_t firstSlot;
    size_t endSlot;
    /// The call that made the frame, and where it wants the results.
    const Instruction *call;
    ArrayRef<Scalar> results;
  };
  struct PrivateBuffer {
    Buffer buffer;
    unsigned lane;
  };

  LogicalResult pushFrame(const Function &function, ArrayRef<Scalar> results);
  void selectFrame();
  void passValues(const Frame &to, ArrayRef<Scalar> targets, const Frame &from,
                  ArrayRef<Scalar> sources);

  const Instruction *instruction = nullptr;
  const Instruction *next = nullptr;
  SmallVector<Frame> frames;
  std::vector<uint64_t> stackWords;
  std::vector<LaneMask> stackUndefined;
  uint64_t *frameWords = nullptr;
  LaneMask *frameUndefined = nullptr;
  std::vector<PrivateBuffer> privateBuffers;
  std::array<uint64_t, maxWarpWidth> privateBytes{};
};

/// Runs blocks of a launch, one after another, in the same storage.
class ThreadBlock {
public:
  ThreadBlock(const Program &program, const Launch &launch);
  ThreadBlock(const ThreadBlock &) = delete;

  /// Runs the block `blockId`, in which every thread has these `arguments`.
  LogicalResult run(Dim3 blockId, ArrayRef<Bits> arguments);

  bool isStopped() const { return launch.shouldStop && launch.shouldStop(); }
  unsigned countThreads() const;
  unsigned countWarps() const;

  const Program &program;
  const Launch &launch;
  Dim3 id{};
  /// The program's static buffers, then those of the arguments.
  std::vector<Buffer> buffers;
  Statistics statistics;
  /// The value of `statistics.steps` at which this block has run too long.
  uint64_t stepLimit = 0;

private:
  LogicalResult releaseBarrier(ArrayRef<Status> states);

  std::vector<Warp> warps;
};

} // namespace mlir::warp::sim

#endif // WARP_LIB_SIMULATOR_MACHINE_H
