// Where each of a tile's keys goes when they are sorted stably by one digit. A GPU uses CUB's collective. The
// simulator cannot run that, so there one thread works out the same result.
#pragma once

#include <lanefold/simt/threads.hpp>

#if defined(__CUDACC__)
#include <cub/block/block_radix_rank.cuh>
#endif

namespace lanefold::detail {

// Keys are warp-striped: each row of a warp's consecutive keys has one for each lane.
template <int Rows>
LANEFOLD_DEVICE int ranked_offset(int row) {
  return (warp_index() * Rows + row) * warp_lanes + lane_index();
}

#if defined(__CUDACC__)

template <class Function>
struct cub_digit_extractor {
  Function digit_of;

  template <class Key>
  LANEFOLD_DEVICE uint32 Digit(const Key& key) const {  // NOLINT(readability-identifier-naming): CUB's name
    return digit_of(key);
  }
};

// Thread d stands for digit d: it calls report_count(how many keys have it) as early as it can, and gets the
// number of keys with a lower one. Every thread must call it, and `memory` is in use until the next barrier.
template <int MemoryBytes, class Key, int Rows, class Digit, class Report>
LANEFOLD_DEVICE int rank_in_block(Key (&keys)[Rows], int (&ranks)[Rows], const Digit& digit_of,
                                  const Report& report_count, uint8* memory) {
  using ranker = CUB_NS_QUALIFIER::BlockRadixRankMatchEarlyCounts<max_block_threads, 8, false>;
  static_assert(sizeof(typename ranker::TempStorage) <= MemoryBytes && ranker::BINS_PER_THREAD == 1);
  int lower_keys[1];
  ranker(*reinterpret_cast<typename ranker::TempStorage*>(memory))
      .RankKeys(keys, ranks, cub_digit_extractor<Digit>{digit_of}, lower_keys,
                [&](const int (&counts)[1]) { report_count(counts[0]); });
  return lower_keys[0];
}

#else

template <int MemoryBytes, class Key, int Rows, class Digit, class Report>
int rank_in_block(Key (&keys)[Rows], int (&ranks)[Rows], const Digit& digit_of, const Report& report_count,
                  uint8* memory) {
  struct storage {
    uint16 digits_then_ranks[Rows * max_block_threads];
    int starts[max_block_threads + 1];
  };
  static_assert(sizeof(storage) <= MemoryBytes);
  auto& [places, starts] = *reinterpret_cast<storage*>(memory);
  for (int row = 0; row < Rows; ++row)
    places[ranked_offset<Rows>(row)] = static_cast<uint16>(digit_of(keys[row]));
  sync_block();

  if (thread_index() == 0) {
    int next[max_block_threads] = {};
    for (const uint16 digit : places) ++next[digit];
    starts[0] = 0;
    for (int digit = 0; digit < max_block_threads; ++digit) {
      starts[digit + 1] = starts[digit] + next[digit];
      next[digit] = starts[digit];
    }
    for (uint16& place : places) place = static_cast<uint16>(next[place]++);
  }
  sync_block();

  report_count(starts[thread_index() + 1] - starts[thread_index()]);
  for (int row = 0; row < Rows; ++row) ranks[row] = places[ranked_offset<Rows>(row)];
  return starts[thread_index()];
}

#endif

}  // namespace lanefold::detail
