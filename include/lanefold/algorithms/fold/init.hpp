// A job's init is an iterator, whose first item is read when the work runs, or else `no_init`.
#pragma once

#include <lanefold/operators/properties.hpp>

namespace lanefold {

struct no_init_t {
  explicit no_init_t() = default;  // Otherwise `{}`, meant as a zero, would pass for no init.
};
inline constexpr no_init_t no_init{};

namespace detail {

enum class fold_kind { inclusive_scan, exclusive_scan, reduce };

template <class Init>
inline constexpr bool has_init = !is_same<Init, no_init_t>;

}  // namespace detail
}  // namespace lanefold
