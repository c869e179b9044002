//===- AddressMap.h - A map that keeps neighbours near ----------*- C++ -*-===//

#ifndef WARP_ANALYSIS_ADDRESSMAP_H
#define WARP_ANALYSIS_ADDRESSMAP_H

#include "mlir/IR/Operation.h"

#include <array>
#include <deque>

namespace mlir::warp::detail {

/// Maps values, ops or blocks to entries that never move. It is indexed by
/// pages of the keys' addresses: ops that are made one after the other are
/// mostly looked up so too, and a hash table of a large program misses the
/// cache on each of them. Even lookups must come from one thread at a time.
template <typename Key, typename T>
class AddressMap {
public:
  AddressMap() = default;
  AddressMap(AddressMap &&) = default;

  const T *find(Key key) const {
    uintptr_t address = getAddress(key);
    Page *page = findPage(address / pageBytes);
    uint32_t slot = page ? (*page)[address % pageBytes / keyBytes] : 0;
    return slot ? &entries[slot - 1] : nullptr;
  }

  T lookup(Key key) const {
    const T *entry = find(key);
    return entry ? *entry : T();
  }

  /// The entry of `key`, and whether this call made it.
  std::pair<T &, bool> insert(Key key) {
    uintptr_t address = getAddress(key);
    Page *page = findPage(address / pageBytes);
    if (!page) {
      page = pages[address / pageBytes] = &pageStorage.emplace_back();
      recent[address / pageBytes % recent.size()].second = page;
    }
    uint32_t &slot = (*page)[address % pageBytes / keyBytes];
    if (slot)
      return {entries[slot - 1], false};
    slot = entries.size() + 1;
    return {entries.emplace_back(), true};
  }

  T &operator[](Key key) { return insert(key).first; }

private:
  static constexpr size_t pageBytes = 4096;
  /// No two keys are closer than this.
  static constexpr size_t keyBytes = std::is_same_v<Key, Value> ? 16 : 64;
  static_assert(sizeof(mlir::detail::ValueImpl) >= 16 &&
                sizeof(Operation) >= 64 && sizeof(Block) >= 64);
  /// One more than the index of each key's entry, or 0.
  using Page = std::array<uint32_t, pageBytes / keyBytes>;

  static uintptr_t getAddress(Key key) {
    return reinterpret_cast<uintptr_t>(
        llvm::PointerLikeTypeTraits<Key>::getAsVoidPointer(key));
  }

  Page *findPage(uintptr_t number) const {
    auto &cached = recent[number % recent.size()];
    if (cached.first != number)
      cached = {number, pages.lookup(number)};
    return cached.second;
  }

  DenseMap<uintptr_t, Page *> pages;
  mutable std::array<std::pair<uintptr_t, Page *>, 8> recent{};
  std::deque<Page> pageStorage;
  std::deque<T> entries;
};

} // namespace mlir::warp::detail

#endif // WARP_ANALYSIS_ADDRESSMAP_H
