//===- Random.h - Seeded choices --------------------------------*- C++ -*-===//

#ifndef WARP_TOOLS_FUZZ_RANDOM_H
#define WARP_TOOLS_FUZZ_RANDOM_H

#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace mlir::warp::fuzz {

/// SplitMix64. The distributions of <random> differ between standard libraries,
/// and a seed must mean the same everywhere.
class Random {
public:
  Random(uint64_t seed, uint64_t stream) : state(seed) {
    state = next() + stream;
    state = next();
  }

  uint64_t next() {
    uint64_t bits = state += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return bits ^ bits >> 31;
  }

  unsigned below(uint64_t limit) { return next() % limit; }
  bool percent(unsigned chance) { return below(100) < chance; }

  template <typename T>
  T oneOf(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  template <typename Range>
  auto pick(const Range &choices) {
    return choices[below(std::size(choices))];
  }

private:
  uint64_t state;
};

} // namespace mlir::warp::fuzz

#endif // WARP_TOOLS_FUZZ_RANDOM_H
