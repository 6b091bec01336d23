// The back end behind scratch_bytes: it runs nothing, and notes how much scratch a call would need.
#pragma once

#include <lanefold/core/config.hpp>

namespace lanefold::detail {

template <class Backend>
struct scratch_query {
  Backend backend;
  uint64* bytes;
};

template <class T>
inline constexpr bool is_scratch_query = false;
template <class Backend>
inline constexpr bool is_scratch_query<scratch_query<Backend>> = true;

}  // namespace lanefold::detail
