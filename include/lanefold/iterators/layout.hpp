#pragma once

#include <lanefold/core/integer_argument.hpp>
#include <lanefold/iterators/adaptor.hpp>
#include <lanefold/iterators/layout_packets.hpp>

#if !defined(LANEFOLD_JIT)
#include <lanefold/iterators/layout_setup.hpp>
#endif

namespace lanefold {
namespace detail {

// What std::mdspan, cuda::std::mdspan and Kokkos's have in common.
template <class Span>
concept mdspan_like = requires(const Span& span) {
  requires is_pointer<plain<decltype(span.data_handle())>>;
  requires is_same<decltype(span.accessor().access(span.data_handle(), 0)), decltype(*span.data_handle())>;
  requires Span::is_always_strided();
  Span::rank();
};

}  // namespace detail

// Reads or writes the items of an array of several dimensions, in C order. Strides count items, and may be
// zero or negative.
template <class T, int Rank>
class layout_iterator : public detail::iterator_adaptor<layout_iterator<T, Rank>, T*> {
  static_assert(Rank > 0, "lanefold: a layout needs at least one dimension");

  using item = detail::value_of<T*>;

 public:
  layout_iterator() = default;

  LANEFOLD_HOST_DEVICE layout_iterator(T* memory, const detail::index_map<Rank>& map)
      : layout_iterator::iterator_adaptor(memory), map_(map) {}

#if !defined(LANEFOLD_JIT)
  // `first` points to the item whose coordinates are all zero.
  layout_iterator(T* first, const detail::integer_argument (&extents)[Rank],
                  const detail::integer_argument (&strides)[Rank])
      : layout_iterator::iterator_adaptor(first) {
    for (int axis = 0; axis < Rank; ++axis) map_.dimensions[axis] = {extents[axis], strides[axis], {}};
    map_.bounds = detail::set_up_layout(map_.dimensions, Rank, 0);
  }

  template <detail::mdspan_like Span>
    requires(detail::larger<int>(Span::rank(), 1) == Rank)
  explicit layout_iterator(const Span& span) : layout_iterator::iterator_adaptor(span.data_handle()) {
    if constexpr (Span::rank() == 0) {
      map_.dimensions[0].extent = 1;
    } else {
      for (int axis = 0; axis < Rank; ++axis) {
        map_.dimensions[axis].extent = static_cast<detail::int64>(span.extent(axis));
        map_.dimensions[axis].stride = static_cast<detail::int64>(span.stride(axis));
      }
    }
    map_.bounds = detail::set_up_layout(map_.dimensions, Rank, 0);
  }
#endif

  // How many items the whole layout has.
  [[nodiscard]] LANEFOLD_HOST_DEVICE detail::int64 size() const { return map_.bounds.size; }

  LANEFOLD_HOST_DEVICE T& operator[](detail::int64 index) const { return this->base_[position(index)]; }

 private:
  friend detail::access;

  [[nodiscard]] LANEFOLD_HOST_DEVICE detail::int64 position(detail::int64 index) const {
    return map_.locate(start_ + index).position;
  }

  template <int Length>
  [[nodiscard]] LANEFOLD_HOST_DEVICE bool is_contiguous(detail::int64 index) const {
    return Length == 1 || (map_.inner_stride() == 1 && map_.locate(start_ + index).run() >= Length);
  }

  LANEFOLD_HOST_DEVICE void advance(detail::int64 steps) { start_ += steps; }

  [[nodiscard]] LANEFOLD_HOST_DEVICE detail::int64 distance(const layout_iterator& to) const {
    return to.start_ - start_;
  }

  template <class Value>
  static LANEFOLD_HOST_DEVICE constexpr bool accepts() {
    return detail::access::accepts<T*, Value>();
  }

  // Only the host's checks for overlap ask where the items of a scattered leaf are.
  LANEFOLD_CALLS_USER_CODE
  template <class Visitor>
  LANEFOLD_HOST_DEVICE void for_each_leaf(const Visitor& visit) const {
    detail::leaf memory{this->base_, sizeof(T), alignof(T)};
    memory.is_scattered = true;
#if !defined(LANEFOLD_JIT) && !defined(__CUDA_ARCH__)
    detail::lay_out(memory, detail::view_of(map_));
    memory.renumber(start_, 1);
#endif
    visit(memory);
  }

  template <int Length, int Rows>
  LANEFOLD_DEVICE auto load(const detail::packet_rows<Length, Rows>& rows) const {
    return detail::layout_packets<Length, item, Rank>{this->base_, map_}.load(starts_of(rows));
  }

  // Rows that are evenly spaced mostly need to be located only once.
  template <int Length, int Rows>
  LANEFOLD_DEVICE auto starts_of(const detail::packet_rows<Length, Rows>& rows) const {
    using cursor = detail::layout_cursor<Rank>;
    if (Rank > 1 && Rows > 1 && rows.step != 0) {
      const int lowest = rows.step < 0 ? rows.count - 1 : 0;
      cursor first = map_.locate(start_ + rows.origin + lowest * rows.step);
      const auto apart =
          map_.stride_between(first, rows.step < 0 ? -rows.step : rows.step, rows.count, Length);
      if (apart.exists) {
        const detail::int64 stride = rows.step < 0 ? -apart.value : apart.value;
        first.position -= lowest * stride;
        return detail::make_packet<cursor, Rows>([&](int row) {
          cursor start = first;
          if (row < rows.count) start.position += row * stride;
          return start;
        });
      }
    }
    return detail::make_packet<cursor, Rows>(
        [&](int row) { return map_.locate(start_ + rows.index(row, 0)); });
  }

  template <class Value, int Length>
  LANEFOLD_DEVICE void store(detail::int64 first, const detail::packet<Value, Length>& values) const {
    const detail::layout_packets<Length, item, Rank> packets{this->base_, map_};
    packets.store(map_.locate(start_ + first), detail::convert_packet<item>(values));
  }

  detail::index_map<Rank> map_{};
  detail::int64 start_ = 0;  // The index, in the whole layout, of this iterator's item 0.
};

#if !defined(LANEFOLD_JIT)
template <detail::mdspan_like Span>
layout_iterator(Span) -> layout_iterator<typename Span::element_type, detail::larger<int>(Span::rank(), 1)>;
#endif

template <class T, int Rank>
inline constexpr int detail::layout_rank<layout_iterator<T, Rank>> = Rank;

}  // namespace lanefold
