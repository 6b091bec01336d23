// A search by row stages no tree. Its sizes hold the number of rows as their width.
#pragma once

#include <lanefold/algorithms/map/search/schedule.hpp>

namespace lanefold::detail {

inline void check_search_rows(const call_sizes& sizes) {
  check_sorted_count(sizes);
  check_not_negative("the number of rows", sizes.width);
  const auto check_divides = [&](int64 total, const char* name) {
    if (sizes.width == 0 ? total == 0 : total % sizes.width == 0) return;
    refuse({total, name, " do not make ", sizes.width, " rows of one length"});
  };
  check_divides(sizes.extent, " sorted items");
  check_divides(sizes.count, " queries");
}

constexpr scheduler row_search_scheduler() {
  return {{}, plain_search_schedule, transform_scratch_bound, check_search_rows};
}

}  // namespace lanefold::detail
