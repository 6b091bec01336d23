// An array in plain scratch.
#pragma once

#include <lanefold/simt/packets.hpp>

namespace lanefold::detail {

// Items are only ever copied in and out, so T's alignment is no concern.
template <class T>
class scratch_items {
  static constexpr int bytes = sizeof(T);

 public:
  // `memory` is aligned to sixteen, or holds whole items before it from such an address on.
  LANEFOLD_DEVICE explicit scratch_items(void* memory) : memory_(static_cast<uint8*>(memory)) {}

  [[nodiscard]] LANEFOLD_DEVICE T get(int64 index) const {
    return from_raw<T>(load_raw<bytes, access_width(bytes), load_hint::normal>(memory_ + index * bytes));
  }

  LANEFOLD_DEVICE void set(int64 index, const T& item) const {
    store_raw<access_width(bytes)>(memory_ + index * bytes, to_raw(item));
  }

  [[nodiscard]] LANEFOLD_DEVICE scratch_items from(int64 first) const {
    return scratch_items(memory_ + first * bytes);
  }

 private:
  uint8* memory_;
};

}  // namespace lanefold::detail
