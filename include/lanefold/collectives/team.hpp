// A thread's place in its team, and the team's barrier and memory, in words that every compiler takes. In a
// user's own kernel the team is the block. docs/collectives.md states the semantics.
#pragma once

#include <lanefold/collectives/block_shape.hpp>

namespace lanefold {

// These are templates so that only a call, and not the include, is an error in an op that has no team.

template <class Caller = void>
LANEFOLD_DEVICE int team_rank() {
  detail::check_whole_warps<Caller>();
  return detail::thread_index();
}

template <class Caller = void>
LANEFOLD_DEVICE int team_size() {
  detail::check_whole_warps<Caller>();
  return detail::block_threads();
}

template <class Caller = void>
LANEFOLD_DEVICE void team_barrier() {
  if (detail::check_whole_warps<Caller>()) detail::sync_block();
}

// The team's one shared variable of this type. It is not initialised.
template <class T>
LANEFOLD_DEVICE T& team_memory() {
  detail::check_whole_warps<T>();
  return *reinterpret_cast<T*>(detail::shared_variable<T>());
}

}  // namespace lanefold
