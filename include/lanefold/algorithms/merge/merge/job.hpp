// Everything that one merge reads and writes.
#pragma once

#include <lanefold/algorithms/merge/path.hpp>
#include <lanefold/algorithms/sort/sort_job.hpp>

namespace lanefold::detail {

// Keys are two_inputs, and so are Values unless both they and Out are no_values.
template <class Keys, class OutKeys, class Values, class Out, class Less>
struct merge_job {
  using key = typename Keys::item;
  static LANEFOLD_HOST_DEVICE constexpr path_tile shape() {
    return {Keys::item_bytes, Values::item_bytes, false};
  }

  Keys keys;
  OutKeys out_keys;
  Values values;
  Out out;
  Less less;
  input_cut counts;
};

template <class... Parts>
inline constexpr int least_resident_blocks<merge_job<Parts...>> =
    merge_job<Parts...>::shape().resident_blocks();

}  // namespace lanefold::detail
