// Finds segments of a scan that overlap, which would give an item two results. Segments in order cannot.
// Where some are out of order, each claims a bit for each of its items.
#pragma once

#include <lanefold/algorithms/fold/ranges/job.hpp>

namespace lanefold::detail {

inline constexpr int claims_per_word = 64;

LANEFOLD_HOST_DEVICE constexpr int64 claim_words(int64 item_count) {
  return divide_up<int64>(item_count, claims_per_word);
}

LANEFOLD_CALLS_USER_CODE
template <class Side, class Segments>
LANEFOLD_HOST_DEVICE bool is_out_of_order(const Segments& segments, int64 segment) {
  if (segment == 0) return false;
  return static_cast<int64>(Side::read(segments.begins, segment)) <
         static_cast<int64>(Side::read(segments.ends, segment - 1));
}

LANEFOLD_HOST_DEVICE index_range claim_words_of(index_range piece) {
  if (piece.first == piece.end) return {};
  return {piece.first / claims_per_word, claim_words(piece.end)};
}

// Claims those items of `piece` that lie in `word`. set_bits(word, bits) gives the word as it was.
LANEFOLD_CALLS_USER_CODE
template <class SetBits>
LANEFOLD_HOST_DEVICE void claim_items(int64 segment, index_range piece, int64 word, const SetBits& set_bits) {
  const int64 origin = word * claims_per_word;
  const uint64 from_first = ~uint64{0} << larger<int64>(piece.first - origin, 0);
  const uint64 up_to_end = ~uint64{0} >> larger<int64>(origin + claims_per_word - piece.end, 0);
  const uint64 taken = set_bits(word, from_first & up_to_end) & from_first & up_to_end;
  if (taken == 0) return;
  int bit = 0;
  while ((taken >> bit & 1) == 0) ++bit;
  report({fault_kind::segments_overlap, segment, origin + bit});
}

}  // namespace lanefold::detail
