#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace qaas {

// From the start of an ELF file.
enum class ElfOffset : std::uint64_t {};
// As the linker assigned it, and as symbols and DWARF use it.
enum class ElfAddress : std::uint64_t {};

inline ElfAddress operator+(ElfAddress address, std::uint64_t bytes) {
  return ElfAddress{std::uint64_t(address) + bytes};
}

struct ElfRange {
  ElfAddress start{};
  ElfAddress end{};

  bool Holds(ElfAddress address) const { return start <= address && address < end; }
  std::uint64_t size() const { return std::uint64_t(end) - std::uint64_t(start); }
};

// Ranges that may nest or overlap, each with a value.
template <typename Value>
class AddressMap {
 public:
  struct Item {
    ElfRange range;
    Value value;
  };

  AddressMap() = default;
  explicit AddressMap(std::vector<Item> items) : items_(std::move(items)) {
    std::ranges::reverse(items_);
    std::ranges::stable_sort(items_, {}, [](const Item& item) { return item.range.start; });
    ElfAddress reach{};
    for (const Item& item : items_) reaches_.push_back(reach = std::max(reach, item.range.end));
  }

  // Of those that hold the address, the one that starts last, and of such the one given first.
  const Item* Find(ElfAddress address) const {
    for (std::size_t i = CountUpTo(address); i > 0 && reaches_[i - 1] > address; --i) {
      if (items_[i - 1].range.end > address) return &items_[i - 1];
    }
    return nullptr;
  }

  // The last to start at or before the address, wherever it ends.
  const Item* Preceding(ElfAddress address) const {
    const std::size_t count = CountUpTo(address);
    return count == 0 ? nullptr : &items_[count - 1];
  }

  // The first to start after the address.
  const Item* Following(ElfAddress address) const {
    const std::size_t count = CountUpTo(address);
    return count == items_.size() ? nullptr : &items_[count];
  }

  std::vector<Value> StartingAt(ElfAddress address) const {
    std::vector<Value> values;
    for (std::size_t i = CountUpTo(address); i > 0 && items_[i - 1].range.start == address; --i) {
      values.push_back(items_[i - 1].value);
    }
    return values;
  }

 private:
  std::size_t CountUpTo(ElfAddress address) const {
    const auto start = [](const Item& item) { return item.range.start; };
    return std::ranges::upper_bound(items_, address, {}, start) - items_.begin();
  }

  std::vector<Item> items_;
  // The greatest end so far, which stops the search backwards.
  std::vector<ElfAddress> reaches_;
};

}  // namespace qaas
