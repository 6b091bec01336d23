// Everything that one set operation reads and writes. It pairs the k-th of some equal keys on the left with
// the k-th on the right, as the standard library does.
#pragma once

#include <lanefold/algorithms/framework/bounded_output.hpp>
#include <lanefold/algorithms/merge/path.hpp>

namespace lanefold::detail {

// Which keys an operation keeps, as bits. Of a pair it keeps the left one.
enum set_keeps : int { unpaired_left = 1, unpaired_right = 2, paired = 4 };

inline constexpr int union_keeps = unpaired_left | unpaired_right | paired;
inline constexpr int intersection_keeps = paired;
inline constexpr int difference_keeps = unpaired_left;
inline constexpr int symmetric_difference_keeps = unpaired_left | unpaired_right;

// How many results there are if so many keys find a partner.
LANEFOLD_HOST_DEVICE constexpr int64 set_size(int keeps, input_cut counts, int64 pairs) {
  return ((keeps & unpaired_left) != 0 ? counts.left - pairs : 0) +
         ((keeps & unpaired_right) != 0 ? counts.right - pairs : 0) + ((keeps & paired) != 0 ? pairs : 0);
}

// The size is linear in the number of pairs, so its extremes come with none and with the most.
LANEFOLD_HOST_DEVICE constexpr int64 fewest_in_set(int keeps, input_cut counts) {
  return smaller(set_size(keeps, counts, 0), set_size(keeps, counts, smaller(counts.left, counts.right)));
}

// One step of the walk through both inputs. It passes the key that comes first, or a pair.
struct set_step {
  bool passes_left;
  bool passes_right;

  // `keeps` is that of one of the four operations. A step that passes nothing is never kept.
  [[nodiscard]] LANEFOLD_HOST_DEVICE bool is_kept(int keeps) const {
    if ((keeps & unpaired_right) == 0) return passes_left & (passes_right == ((keeps & paired) != 0));
    return (keeps & paired) != 0 ? passes_left | passes_right : passes_left != passes_right;
  }
};

// A side that has run out may give any real key.
LANEFOLD_CALLS_USER_CODE
template <class Side, class Less, class Key>
LANEFOLD_HOST_DEVICE set_step next_set_step(const Less& less, bool has_left, const Key& left, bool has_right,
                                            const Key& right) {
  // The operators do not short-circuit, which halves a GPU's instructions. Under any order some key passes.
  const bool left_goes_first = goes_before<Side>(less, left, right);
  const bool right_goes_first = goes_before<Side>(less, right, left);
  const bool passes_left = has_left & !(has_right & right_goes_first);
  const bool passes_right = has_right & !(passes_left & left_goes_first);
  return {passes_left, passes_right};
}

// Keys are two_inputs.
template <int Keeps, class Keys, class Out, class OutCount, class Less>
struct set_job {
  using key = typename Keys::item;
  static constexpr int keeps = Keeps;
  static LANEFOLD_HOST_DEVICE constexpr path_tile shape() { return {Keys::item_bytes, 0, true}; }

  Keys keys;
  bounded_output<Out> out;
  OutCount out_count;
  Less less;
  input_cut counts;

  // Inputs that are not sorted could give more results than sorted ones can, which no output need hold.
  [[nodiscard]] LANEFOLD_HOST_DEVICE int64 most_results() const {
    return larger(set_size(Keeps, counts, 0), set_size(Keeps, counts, smaller(counts.left, counts.right)));
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE int room_for(int64 first, int count) const {
    return out.room_for(first, static_cast<int>(clamped<int64>(most_results() - first, 0, count)));
  }
};

template <int Keeps, class... Parts>
inline constexpr int least_resident_blocks<set_job<Keeps, Parts...>> =
    set_job<Keeps, Parts...>::shape().resident_blocks();

}  // namespace lanefold::detail
