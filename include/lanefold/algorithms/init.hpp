// A job's init is an iterator, whose first item is read when the work runs, or else `no_init`.
#pragma once

#include <lanefold/operators/properties.hpp>

namespace lanefold {

struct no_init_t {
  explicit no_init_t() = default;  // Or `{}`, meant as a zero, would pass for no init.
};
inline constexpr no_init_t no_init{};

namespace detail {

enum class fold_kind { inclusive_scan, exclusive_scan, reduce };

template <class Init>
inline constexpr bool has_init = !is_same<Init, no_init_t>;

// Whether a fold of no items has a result: its init, or else a sum's zero, which is T's placeholder.
template <class T, class Op, class Init>
inline constexpr bool has_empty_fold = has_init<Init> || (is_number<T> && is_same<unmarked_type<Op>, plus>);

}  // namespace detail
}  // namespace lanefold
