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
    return page ? findInList((*page)[address % pageBytes / slotBytes], address)
                : nullptr;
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
    uint32_t &slot = (*page)[address % pageBytes / slotBytes];
    if (const T *known = findInList(slot, address))
      return {const_cast<T &>(*known), false};
    Entry &entry = entries.emplace_back();
    entry.offset = address % slotBytes;
    entry.next = std::exchange(slot, entries.size());
    return {entry.value, true};
  }

  T &operator[](Key key) { return insert(key).first; }

private:
  static constexpr size_t pageBytes = 4096;
  /// About the size of an op, so that few keys share a slot.
  static constexpr size_t slotBytes = 128;
  /// Slots and `next` hold one more than an index into `entries`, or 0.
  using Page = std::array<uint32_t, pageBytes / slotBytes>;
  struct Entry {
    T value{};
    uint32_t next = 0;
    uint8_t offset = 0;
  };

  const T *findInList(uint32_t link, uintptr_t address) const {
    while (link) {
      const Entry &entry = entries[link - 1];
      if (entry.offset == address % slotBytes)
        return &entry.value;
      link = entry.next;
    }
    return nullptr;
  }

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
  std::deque<Entry> entries;
};

} // namespace mlir::warp::detail

#endif // WARP_ANALYSIS_ADDRESSMAP_H
