// The launches of a histogram. Tiles are large, so that adding up their tallies costs little.
#pragma once

#include <lanefold/algorithms/framework/schedule.hpp>
#include <lanefold/algorithms/histogram/job.hpp>

namespace lanefold::detail {

template <bool CountsInPlace>
schedule histogram_schedule(const call_sizes& sizes, item_facts items, const tuning& device) {
  const int slots = slot_count(items.bytes, sizes.extent);
  const int tallies = slots * slot_copies(slots);

  // There are several waves of blocks, so that a thin last wave costs little. But a block gets no fewer
  // samples than tallies, and too few to overflow one.
  constexpr int64 most_packets = 1 << 16;
  const int64 row_items = int64{device.threads} * items.packet_length;
  const int64 tile_items = larger<int64>(divide_up(sizes.count, int64{12} * device.filling_tiles), tallies);
  const auto packets = static_cast<int>(clamped<int64>(divide_up(tile_items, row_items), 1, most_packets));

  // There are also enough threads to clear the bins.
  const int64 most_for_bins = packets * row_items * device.filling_tiles;
  const int64 covered = larger(sizes.count, smaller(sizes.extent, most_for_bins));
  schedule launch = cut_into_tiles(covered, device.threads, packets * items.packet_length);
  launch.tiles.item_count = sizes.count;
  launch.shared_bytes = tallies * static_cast<int>(sizeof(uint32));
  launch.steps = (CountsInPlace ? tally_step : write_step) + 1;
  launch.scratch_bytes = CountsInPlace ? 0 : static_cast<uint64>(sizes.extent) * sizeof(uint64);
  launch.has_plain_scratch = true;
  return launch;
}

template <bool CountsInPlace>
uint64 histogram_scratch_bound(const call_sizes& sizes, item_facts items, const tuning& device) {
  return with_alignment_slack(histogram_schedule<CountsInPlace>(sizes, items, device).scratch_bytes);
}

inline void check_bin_count(const call_sizes& sizes) {
  constexpr int64 most_bins = 0x7fff'ffff;
  if (sizes.extent < 1) refuse({"a histogram needs at least one bin, not ", sizes.extent});
  if (sizes.extent > most_bins) {
    throw_error(error_code::unsupported,
                {"a histogram has at most ", most_bins, " bins, not ", sizes.extent});
  }
}

template <class Lower, class Upper>
void check_even_range(const Lower& lower, const Upper& upper) {
  if (!is_at_most(lower, upper) || is_at_most(upper, lower)) {
    refuse({"the edges are out of order: the bins' lower end must be below their upper end"});
  }
  if constexpr (is_integer<Lower>) {
    // Only from a negative end to an unsigned one can the width wrap.
    const bool spans_zero = !is_at_most(0, lower) && is_at_most(0, upper);
    if (spans_zero && static_cast<uint64>(upper) >= static_cast<uint64>(lower)) {
      throw_error(error_code::unsupported, {"even bins over integers need a range narrower than 2^64"});
    }
  } else if (!__builtin_isfinite(detail::convert<double>(upper) - detail::convert<double>(lower))) {
    refuse({"even bins need a range of finite width"});
  }
}

template <bool CountsInPlace>
constexpr scheduler histogram_scheduler(int sample_bytes, int packet_length) {
  return {{sample_bytes, packet_length},
          histogram_schedule<CountsInPlace>,
          histogram_scratch_bound<CountsInPlace>,
          check_bin_count};
}

}  // namespace lanefold::detail
