// Refuses an arg-sort whose output cannot hold its indices. The count alone decides that, so no data is read.
#pragma once

#include <lanefold/core/error.hpp>
#include <lanefold/items/numbers.hpp>

namespace lanefold::detail {

inline void check_indices_fit(number stored, int64 count) {
  const int bits = digits_of(stored);
  if (!stored.exists() || bits >= 63 || count <= int64{1} << bits) return;
  refuse({"the indices of ", count, " items do not fit the output's type, which holds those of ",
          int64{1} << bits});
}

}  // namespace lanefold::detail
