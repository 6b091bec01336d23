#pragma once

#include <lanefold/core/integer_argument.hpp>
#include <lanefold/iterators/adaptor.hpp>
#include <lanefold/iterators/distinct.hpp>
#include <lanefold/iterators/fingerprint.hpp>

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

  // Without `value_count`, only negative indices are known to be out of range.
  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE permutation_iterator(
      const Values& values, const Indices& indices,
      detail::integer_argument value_count = detail::unknown_value_count)
      : permutation_iterator::iterator_adaptor(indices), values_(values), value_count_(value_count) {}

  LANEFOLD_HOST_DEVICE detail::reference_of<Values> operator[](detail::int64 index) const {
    const detail::int64 chosen = widened(detail::access::read(this->base_, index));
    if (is_in_range(chosen)) return detail::access::reference(values_, chosen);
    report_index(index, chosen);
    return detail::access::reference(values_, 0);
  }

 private:
  friend detail::access;

  LANEFOLD_HOST_DEVICE static detail::int64 widened(detail::value_of<Indices> index) {
    return static_cast<detail::int64>(index);  // NOLINT(bugprone-signed-char-misuse): an int8 is a number
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE bool is_in_range(detail::int64 chosen) const {
    return static_cast<detail::uint64>(chosen) < static_cast<detail::uint64>(value_count_);
  }

  LANEFOLD_HOST_DEVICE void report_index(detail::int64 position, detail::int64 chosen) const {
    detail::report({detail::fault_kind::index_out_of_range, position, chosen, value_count_});
  }

  // Reports a bad index. One branch serves all the indices, so that no load of a value waits for another.
  template <int Length, int Rows>
  [[nodiscard]] LANEFOLD_DEVICE auto load_indices(const detail::packet_rows<Length, Rows>& rows) const {
    const auto indices = detail::access::load(this->base_, rows);
    const auto index_at = [&](int place) { return widened(indices[place / Length][place % Length]); };
    bool are_in_range = true;
    LANEFOLD_UNROLL
    for (int place = 0; place < Rows * Length; ++place) are_in_range &= is_in_range(index_at(place));
    if (are_in_range) return indices;

    detail::int64 position = 0;
    detail::int64 chosen = 0;
    LANEFOLD_UNROLL
    for (int place = Rows * Length - 1; place >= 0; --place) {
      if (is_in_range(index_at(place))) continue;
      position = rows.index(place / Length, place % Length);
      chosen = index_at(place);
    }
    report_index(position, chosen);
    return indices;
  }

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
    detail::access::for_each_leaf(this->base_, detail::seen_as(detail::leaf_change::indices{}, visit));
    const detail::leaf_change::permuted change{detail::fingerprint_of(this->base_), value_count_};
    detail::access::for_each_leaf(values_, detail::seen_as(change, visit));
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE detail::bad_index find_bad_index(detail::int64 index) const {
    const detail::bad_index among_indices = detail::access::find_bad_index(this->base_, index);
    if (among_indices.exists) return among_indices;
    const detail::int64 chosen = widened(detail::access::read(this->base_, index));
    if (!is_in_range(chosen)) return {true, chosen, value_count_};
    return detail::access::find_bad_index(values_, chosen);
  }

  // Whatever repeats here repeats in the values' own routes too. Values with no memory lose nothing by it.
  static LANEFOLD_HOST_DEVICE constexpr detail::route_facts routes() {
    constexpr detail::route_facts inner = detail::access::routes<Values>();
    if (inner.count > 0) return {inner.count, inner.is_whole};
    if (detail::is_promised_distinct<Indices> || !has_memory_to_write()) return {};
    return {1, true, detail::is_pointer<Indices>};
  }

  static LANEFOLD_HOST_DEVICE constexpr bool has_memory_to_write() {
    using item = detail::value_of<Values>;
    if constexpr (!detail::is_same<item, void>) {
      if (!accepts<item>()) return false;
    }
    return detail::access::packets<Values>().leaf_bytes > 0;
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE detail::destination destination_of(int route,
                                                                        detail::int64 index) const {
    const detail::int64 chosen = widened(detail::access::read(this->base_, index));
    const bool is_bad = !is_in_range(chosen);
    if (detail::access::routes<Values>().count == 0) return {chosen, !is_bad, is_bad};
    if (is_bad) return {detail::no_place, false, true};
    return detail::access::destination_of(values_, route, chosen);
  }

  template <int Length, int Rows>
  LANEFOLD_DEVICE auto load(const detail::packet_rows<Length, Rows>& rows) const {
    const auto indices = load_indices(rows);
    return detail::make_batch<detail::value_of<Values>, Length, Rows>([&](int row, int item) {
      const detail::int64 chosen = widened(indices[row][item]);
      return detail::access::load_item(values_, is_in_range(chosen) ? chosen : 0);
    });
  }

  template <class Value, int Length>
  LANEFOLD_DEVICE void store(detail::int64 first, const detail::packet<Value, Length>& values) const {
    const auto indices = load_indices(detail::packet_rows<Length, 1>{first, {0}, false});
    LANEFOLD_UNROLL
    for (int item = 0; item < Length; ++item) {
      const detail::int64 chosen = widened(indices[0][item]);
      if (is_in_range(chosen)) detail::access::store_item(values_, chosen, values[item]);
    }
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
