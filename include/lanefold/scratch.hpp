// How much scratch calls need, for callers who provide their own.
#pragma once

#include <cstddef>

#include <lanefold/backends/scratch_query.hpp>
#include <lanefold/calls/mistakes.hpp>

namespace lanefold {

// `calls` takes a stand-in for the back end, and calls algorithms on it. They run nothing and read no
// memory. The result is enough for any one of them, also with a smaller count.
//
//   scratch_bytes(gpu, [&](auto query) { inclusive_scan(query, in, out, count); })
template <class Backend, class Calls>
std::size_t scratch_bytes(Backend backend, Calls calls) {
  detail::uint64 bytes = 0;
  if constexpr (detail::report<detail::unless(detail::backend<Backend>, detail::mistake::backend)>()) {
    calls(detail::scratch_query<Backend>{backend, &bytes});
  }
  return bytes;
}

}  // namespace lanefold
