// An output for as many results as the data gives. Results past its capacity are counted, but not written.
#pragma once

#include <lanefold/core/integers.hpp>

namespace lanefold::detail {

template <class Out>
struct bounded_output {
  Out items;
  int64 capacity = 0x7fff'ffff'ffff'ffff;

  // How many of `count` results fit from `first` on.
  [[nodiscard]] LANEFOLD_HOST_DEVICE int room_for(int64 first, int count) const {
    return static_cast<int>(clamped<int64>(capacity - first, 0, count));
  }
};

}  // namespace lanefold::detail
