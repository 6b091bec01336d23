// Who may call the public collectives. They need all threads of a block, and number those by threadIdx.x.
#pragma once

#include <lanefold/core/fault.hpp>
#include <lanefold/simt/threads.hpp>

namespace lanefold::detail {

inline constexpr int most_threads_in_block = 1024;

// Whether the caller is a user's own kernel or the op of a team. If not, that is reported. A run-time build
// knows it beforehand, and Caller puts off the question until a collective is instantiated.
template <class Caller>
LANEFOLD_DEVICE bool check_has_team() {
#if defined(LANEFOLD_WITHOUT_TEAMS)
  static_assert(
      sizeof(type_tag<Caller>) == 0,
      "lanefold: an op can call a warp or block collective only in team_transform or team_for_each");
#elif !defined(LANEFOLD_JIT)
  if (lacks_teams()) {
    report({fault_kind::no_team});
    return false;
  }
#endif
  return true;
}

// Whether the block is also one row of whole warps.
template <class Caller>
LANEFOLD_DEVICE bool check_whole_warps() {
  if (!check_has_team<Caller>()) return false;
  const bool fits = is_flat_block() && block_threads() % warp_lanes == 0;
  if (!fits) report({fault_kind::block_shape});
  return fits;
}

// Likewise for a row of just so many threads.
template <class Caller>
LANEFOLD_DEVICE bool check_block_threads(int threads) {
  if (!check_whole_warps<Caller>()) return false;
  if (block_threads() != threads) report({fault_kind::block_shape});
  return block_threads() == threads;
}

}  // namespace lanefold::detail
