#pragma once

#include <lanefold/core/integer_argument.hpp>
#include <lanefold/iterators/adaptor.hpp>

namespace lanefold {

// Reads or writes values[indices[i]]: a gather as an input, a scatter as an output.
template <class Values, class Indices>
class permutation_iterator
    : public detail::iterator_adaptor<permutation_iterator<Values, Indices>, Indices,
                                      detail::value_of<Values>, detail::reference_of<Values>> {
  static_assert(detail::is_integer<detail::value_of<Indices>>,
                "lanefold: a permutation iterator's indices must be integers");

 public:
  permutation_iterator() = default;

  // Only the checked mode uses `value_count`. Without it, only negative indices are found.
  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE permutation_iterator(
      const Values& values, const Indices& indices,
      detail::integer_argument value_count = detail::unknown_value_count)
      : permutation_iterator::iterator_adaptor(indices), values_(values), value_count_(value_count) {}

  LANEFOLD_HOST_DEVICE detail::reference_of<Values> operator[](detail::int64 index) const {
    return detail::access::reference(values_, detail::access::read(this->base_, index));
  }

 private:
  friend detail::access;

  static LANEFOLD_HOST_DEVICE constexpr detail::packet_facts packets() {
    const detail::packet_facts values = detail::access::packets<Values>();
    const detail::packet_facts indices = detail::access::packets<Indices>();
    return {detail::smaller(values.length, indices.length), values.leaf_bytes + indices.leaf_bytes};
  }

  template <class Value>
  static LANEFOLD_HOST_DEVICE constexpr bool accepts() {
    return detail::access::accepts<Values, Value>();
  }

  template <class Visitor>
  LANEFOLD_HOST_DEVICE void for_each_leaf(const Visitor& visit) const {
    detail::access::for_each_leaf(this->base_, detail::seen_as<detail::leaf_change::indices>(visit));
    detail::access::for_each_leaf(values_, detail::seen_as<detail::leaf_change::scattered>(visit));
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE detail::bad_index find_bad_index(detail::int64 index) const {
    const detail::bad_index among_indices = detail::access::find_bad_index(this->base_, index);
    if (among_indices.exists) return among_indices;
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8 index is a number, and may be negative
    const auto chosen = static_cast<detail::int64>(detail::access::read(this->base_, index));
    if (chosen < 0 || chosen >= value_count_) return {true, chosen, value_count_};
    return detail::access::find_bad_index(values_, chosen);
  }

  template <int Length, int Rows>
  LANEFOLD_DEVICE auto load(const detail::packet_rows<Length, Rows>& rows) const {
    const auto indices = detail::access::load(this->base_, rows);
    return detail::make_batch<detail::value_of<Values>, Length, Rows>(
        [&](int row, int item) { return detail::access::load_item(values_, indices[row][item]); });
  }

  template <class Value, int Length>
  LANEFOLD_DEVICE void store(detail::int64 first, const detail::packet<Value, Length>& values) const {
    const auto indices = detail::access::load(this->base_, detail::packet_rows<Length, 1>{first, {0}, false});
    LANEFOLD_UNROLL
    for (int item = 0; item < Length; ++item)
      detail::access::store_item(values_, indices[0][item], values[item]);
  }

  Values values_{};
  detail::int64 value_count_ = detail::unknown_value_count;
};

template <class Values, class Indices>
permutation_iterator(Values, Indices) -> permutation_iterator<Values, Indices>;
template <class Values, class Indices>
permutation_iterator(Values, Indices, detail::integer_argument) -> permutation_iterator<Values, Indices>;

template <class Values, class Indices>
inline constexpr bool detail::has_indices<permutation_iterator<Values, Indices>> = true;

}  // namespace lanefold
