// How the launches of a scan make their claims.
#pragma once

#include <lanefold/algorithms/fold/ranges/claims.hpp>
#include <lanefold/algorithms/fold/ranges/slices.hpp>

namespace lanefold::detail {

// A scan's earlier launches prepare the claims, so that its last can find segments that overlap.
template <class Segments>
LANEFOLD_DEVICE void prepare_claims(const Segments& segments, uint64* disorder, const tiling& tiles) {
  const int64 threads = launch_threads(tiles);
  if (tiles.step == weigh_step && launch_thread_index() == 0) *disorder = 0;
  if (tiles.step == sum_step) {
    bool is_disordered = false;
    for (int64 segment = launch_thread_index(); segment < segments.count; segment += threads) {
      is_disordered |= is_out_of_order<in_kernel>(segments, segment);
    }
    if (ballot(is_disordered) != 0 && lane_index() == 0) atomic_or(disorder, 1);
  }
  if (tiles.step == cut_step && *disorder != 0) {
    for (int64 word = launch_thread_index(); word < claim_words(tiles.item_count); word += threads)
      disorder[1 + word] = 0;
  }
}

// Each lane brings a piece of a segment. The lanes share out the words of all the pieces, so that their
// atomics are coalesced.
LANEFOLD_DEVICE void claim_pieces(uint64* claims, int64 segment, index_range piece) {
  const auto set_bits = [&](int64 word, uint64 bits) { return atomic_or(claims + word, bits); };
  const index_range words = claim_words_of(piece);
  const int64 through = warp_scan(words.end - words.first, warp_lanes, plus{});
  const int64 total = detail::shuffle(through, warp_lanes - 1);
  LANEFOLD_KEEP_ROLLED
  for (int64 first = 0; first < total; first += warp_lanes) {
    const int64 nth = first + lane_index();
    int owner = 0;
    LANEFOLD_UNROLL
    for (int step = warp_lanes / 2; step > 0; step /= 2) {
      if (detail::shuffle(through, owner + step - 1) <= nth) owner += step;
    }
    const int64 word = nth + detail::shuffle(words.end - through, owner);
    const index_range owned = detail::shuffle(piece, owner);
    if (nth < total) claim_items(segment - lane_index() + owner, owned, word, set_bits);
  }
}

template <class Segments>
LANEFOLD_DEVICE void claim_slice(const range_slices<Segments>& slices) {
  if (*slices.disorder() == 0) return;
  slices.for_each_piece(slices.cuts().get(slices.warp()), true, [&](int64 segment, index_range piece, bool) {
    claim_pieces(slices.disorder() + 1, segment, piece);
  });
}

}  // namespace lanefold::detail
