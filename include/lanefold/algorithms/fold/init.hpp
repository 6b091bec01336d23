// A job's init is an iterator, whose first item is read when the work runs, or `per_segment`, or `no_init`.
#pragma once

#include <lanefold/iterators/discard.hpp>
#include <lanefold/operators/properties.hpp>

namespace lanefold {

struct no_init_t {
  explicit no_init_t() = default;  // Otherwise `{}`, meant as a zero, would pass for no init.
};
inline constexpr no_init_t no_init{};

// Segment s starts from source[s], which is read when the work runs.
template <class Iterator>
struct per_segment {
  Iterator source;

  LANEFOLD_CALLS_USER_CODE
  LANEFOLD_HOST_DEVICE explicit per_segment(Iterator inits) : source(inits) {}
};

namespace detail {

enum class fold_kind { inclusive_scan, exclusive_scan, reduce };

template <class Init>
inline constexpr bool has_init = !is_same<Init, no_init_t>;

// A scan's total is a discard iterator where the caller wants none.
template <class Total>
inline constexpr bool has_total = !is_same<Total, discard_iterator>;

template <class Init>
inline constexpr bool is_per_segment = false;
template <class Iterator>
inline constexpr bool is_per_segment<per_segment<Iterator>> = true;

template <class Init>
LANEFOLD_HOST_DEVICE const auto& init_iterator(const Init& init) {
  if constexpr (is_per_segment<Init>) {
    return init.source;
  } else {
    return init;
  }
}

LANEFOLD_CALLS_USER_CODE
template <class Side, class Init>
LANEFOLD_HOST_DEVICE auto read_init(const Init& init, int64 segment) {
  return Side::read(init_iterator(init), is_per_segment<Init> ? segment : 0);
}

}  // namespace detail
}  // namespace lanefold
