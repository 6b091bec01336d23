#pragma once

#include <lanefold/iterators/facade.hpp>
#include <lanefold/iterators/zip_reference.hpp>

namespace lanefold {
namespace detail {

template <class... Parts>
using zip_value = conditional<is_one_of<void, value_of<Parts>...>, void, tuple<value_of<Parts>...>>;

template <class... Parts>
using zip_reference_of = zip_reference<zip_value<Parts...>, reference_of<Parts>...>;

}  // namespace detail

// Reads a tuple of its parts' items. Writing a tuple or struct to it gives each part one field.
template <class... Parts>
class zip_iterator : public detail::iterator_facade<zip_iterator<Parts...>, detail::zip_value<Parts...>,
                                                    detail::zip_reference_of<Parts...>> {
  static_assert(sizeof...(Parts) > 0, "lanefold: a zip needs at least one part");

  using indices = detail::make_index_list<sizeof...(Parts)>;

 public:
  zip_iterator() = default;

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE explicit zip_iterator(const Parts&... parts)
    requires(sizeof...(Parts) > 0)
      : parts_(parts...) {}

  LANEFOLD_HOST_DEVICE detail::zip_reference_of<Parts...> operator[](detail::int64 index) const {
    return references(index, indices{});
  }

 private:
  friend detail::access;

  template <int... I>
  LANEFOLD_HOST_DEVICE auto references(detail::int64 index, detail::index_list<I...>) const {
    return detail::zip_reference_of<Parts...>(detail::access::reference(get<I>(parts_), index)...);
  }

  template <int I = 0>
  LANEFOLD_HOST_DEVICE void advance(detail::int64 steps) {
    detail::access::advance(get<I>(parts_), steps);
    if constexpr (I + 1 < sizeof...(Parts)) advance<I + 1>(steps);
  }

  [[nodiscard]] LANEFOLD_HOST_DEVICE detail::int64 distance(const zip_iterator& to) const {
    return detail::access::distance(get<0>(parts_), get<0>(to.parts_));
  }

  static LANEFOLD_HOST_DEVICE constexpr detail::packet_facts packets() {
    const detail::packet_facts parts[] = {detail::access::packets<Parts>()...};
    detail::packet_facts all{detail::max_packet_length, 0};
    for (const detail::packet_facts& part : parts) {
      all = {detail::smaller(all.length, part.length), all.leaf_bytes + part.leaf_bytes};
    }
    return all;
  }

  template <class Record>
  static LANEFOLD_HOST_DEVICE constexpr bool accepts() {
    if constexpr (detail::field_count<Record> == sizeof...(Parts)) {
      return parts_accept<detail::fields_type<Record>>(indices{});
    } else {
      return false;
    }
  }

  template <class Fields, int... I>
  static LANEFOLD_HOST_DEVICE constexpr bool parts_accept(detail::index_list<I...>) {
    return (detail::access::accepts<Parts, detail::field_type<I, Fields>>() && ...);
  }

  template <int I = 0, class Visitor>
  LANEFOLD_HOST_DEVICE void for_each_leaf(const Visitor& visit) const {
    detail::access::for_each_leaf(get<I>(parts_), visit);
    if constexpr (I + 1 < sizeof...(Parts)) for_each_leaf<I + 1>(visit);
  }

  template <int I = 0>
  [[nodiscard]] LANEFOLD_HOST_DEVICE detail::bad_index find_bad_index(detail::int64 index) const {
    const detail::bad_index bad = detail::access::find_bad_index(get<I>(parts_), index);
    if constexpr (I + 1 < sizeof...(Parts)) {
      if (!bad.exists) return find_bad_index<I + 1>(index);
    }
    return bad;
  }

  static LANEFOLD_HOST_DEVICE constexpr detail::route_facts routes() {
    return {(detail::access::routes<Parts>().count + ...),
            sizeof...(Parts) == 1 && (detail::access::routes<Parts>().is_whole && ...)};
  }

  template <int I = 0>
  [[nodiscard]] LANEFOLD_HOST_DEVICE detail::destination destination_of(int route,
                                                                        detail::int64 index) const {
    if constexpr (I + 1 < sizeof...(Parts)) {
      constexpr int in_part = detail::access::routes<detail::field_type<I, tuple<Parts...>>>().count;
      if (route >= in_part) return destination_of<I + 1>(route - in_part, index);
    }
    return detail::access::destination_of(get<I>(parts_), route, index);
  }

  // Loads one more part, until `loaded` holds them all.
  template <int Length, int Rows, class... Batches>
  LANEFOLD_DEVICE auto load(const detail::packet_rows<Length, Rows>& rows, const Batches&... loaded) const {
    if constexpr (sizeof...(Batches) < sizeof...(Parts)) {
      return load(rows, loaded..., detail::access::load(get<sizeof...(Batches)>(parts_), rows));
    } else {
      return interleave<Length, Rows>(loaded...);
    }
  }

  template <int Length, int Rows, class... Batches>
  static LANEFOLD_DEVICE auto interleave(const Batches&... loaded) {
    detail::batch<detail::zip_value<Parts...>, Length, Rows> items;
    LANEFOLD_UNROLL
    for (int row = 0; row < Rows; ++row) {
      LANEFOLD_UNROLL
      for (int item = 0; item < Length; ++item) items[row][item] = detail::tuple_of(loaded[row][item]...);
    }
    return items;
  }

  template <int I = 0, class Record, int Length>
  LANEFOLD_DEVICE void store(detail::int64 first, const detail::packet<Record, Length>& records) const {
    using field = detail::field_type<I, detail::fields_type<Record>>;
    const auto field_at = [&](int item) -> field { return get<I>(detail::fields_of(records[item])); };
    detail::access::store(get<I>(parts_), first, detail::make_packet<field, Length>(field_at));
    if constexpr (I + 1 < sizeof...(Parts)) store<I + 1>(first, records);
  }

  tuple<Parts...> parts_;
};

template <class... Parts>
zip_iterator(Parts...) -> zip_iterator<Parts...>;

}  // namespace lanefold
