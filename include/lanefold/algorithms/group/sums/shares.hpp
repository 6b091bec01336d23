// Cuts the runs that a split leaves of one bucket into shares for the blocks, and goes through a share.
#pragma once

#include <lanefold/algorithms/framework/scratch_items.hpp>
#include <lanefold/algorithms/group/sums/tiles.hpp>
#include <lanefold/core/search.hpp>

namespace lanefold::detail {

// A run's places in its tile.
struct bucket_run {
  uint16 first;
  uint16 end;
};

template <class T>
LANEFOLD_DEVICE bucket_run run_of(const sum_scratch<T>& scratch, uint32 tile, uint32 bucket) {
  return {*scratch.run_border(tile, bucket), *scratch.run_border(tile, bucket + 1)};
}

template <class T>
LANEFOLD_DEVICE int items_in_band(const sum_scratch<T>& scratch, uint32 band, uint32 bucket) {
  constexpr int tiles = sum_layout::band_tiles;
  const scratch_items<packet<uint16, tiles>> borders(scratch.run_border(band * tiles, bucket));
  const auto firsts = borders.get(0);
  const auto ends = borders.get(1);
  int items = 0;
  LANEFOLD_UNROLL
  for (int tile = 0; tile < tiles; ++tile) items += ends[tile] - firsts[tile];
  return items;
}

// Each thread measures the runs of some bands, and shares end between threads. So they have about equally
// many items, however skewed the groups are, and depend on the data alone. Every thread must call it.
template <class T>
LANEFOLD_DEVICE void share_out(const sum_scratch<T>& scratch, uint32 bucket) {
  const uint32 bands = scratch.layout.split_tiles() / sum_layout::band_tiles;
  const auto first_band_of = [&](int thread) {
    return smaller(divide_up<uint32>(bands, max_block_threads) * thread, bands);
  };
  constexpr uint32 in_flight = 4;
  const uint32 end_band = first_band_of(thread_index() + 1);
  int64 mine = 0;
  LANEFOLD_KEEP_ROLLED
  for (uint32 first = first_band_of(thread_index()); first < end_band; first += in_flight) {
    LANEFOLD_UNROLL
    for (uint32 band = first; band < first + in_flight; ++band) {
      const int items = items_in_band(scratch, smaller(band, end_band - 1), bucket);
      mine += band < end_band ? items : 0;
    }
  }

  const auto sums = scan_all_threads(mine, [](int64 a, int64 b) { return a + b; }, shared_memory());
  const int64 share_items = scratch.layout.share_items();
  const auto count = static_cast<uint32>(divide_up(sums.total, share_items));
  auto* const items_before = reinterpret_cast<int64*>(shared_memory() + sum_layout::fold_bytes);
  auto* const list = reinterpret_cast<share_list*>(items_before + max_block_threads);
  items_before[thread_index()] = sums.before.exists ? sums.before.value : 0;
  if (thread_index() == 0)
    scratch.share_lists()[bucket] = *list = {atomic_add(scratch.share_count(), count), count};
  sync_block();

  const auto border = [&](uint32 share) {
    const auto is_earlier = [&](int thread) { return items_before[thread] < share * share_items; };
    return first_band_of(partition_point(0, int{max_block_threads}, is_earlier)) * sum_layout::band_tiles;
  };
  for (uint32 share = thread_index(); share < count; share += max_block_threads)
    scratch.shares()[list->first + share] = {bucket, border(share), border(share + 1)};
}

// The runs of a warp's lanes, as one line of the aligned packets that they touch.
class line_of_runs {
 public:
  static constexpr int length = 4;

  struct piece {
    int lane;
    int place;  // That of the packet in the lane's tile.
    bucket_run run;
  };

  // Every lane must call these two.
  LANEFOLD_DEVICE explicit line_of_runs(bucket_run mine) : mine_(mine) {
    const int packets = mine.first < mine.end ? divide_up<int>(mine.end, length) - mine.first / length : 0;
    through_mine_ = warp_scan<true>(packets, warp_lanes, [](int a, int b) { return a + b; });
    packets_ = detail::shuffle(through_mine_, warp_lanes - 1);
  }

  // Past the end, its run is empty.
  [[nodiscard]] LANEFOLD_DEVICE piece operator[](int index) const {
    int lane = 0;
    int before = 0;
    LANEFOLD_UNROLL
    for (int step = warp_lanes / 2; step > 0; step /= 2) {
      const int through = detail::shuffle(through_mine_, lane + step - 1);
      before = through <= index ? through : before;
      lane += through <= index ? step : 0;
    }
    bucket_run run = detail::shuffle(mine_, lane);
    if (index >= packets_) run.end = run.first;
    return {lane, (run.first / length + index - before) * length, run};
  }

  [[nodiscard]] LANEFOLD_DEVICE int size() const { return packets_; }

 private:
  bucket_run mine_;
  int through_mine_;
  int packets_;
};

// Calls visit(group in the bucket, addend) for this thread's items. Runs may be of any length, so each warp
// deals the packets of 32 out to its lanes. Every thread must call it.
template <class T, class Visitor>
LANEFOLD_DEVICE void for_each_in_share(const sum_scratch<T>& scratch, const bucket_share& share,
                                       const Visitor& visit) {
  constexpr int length = line_of_runs::length;
  constexpr int rows = 2;
  // Neighbouring lanes take a band, unless that would leave some warps with much less to do.
  const bool is_long = share.end_tile - share.first_tile >= 4 * max_block_threads;
  const uint32 lane_stride = is_long ? 1 : max_block_warps;
  const auto run_of_lane = [&](uint32 first_tile) {
    const uint32 tile = first_tile + lane_index() * lane_stride;
    return tile < share.end_tile ? run_of(scratch, tile, share.bucket) : bucket_run{};
  };
  uint32 first_tile = share.first_tile + warp_uniform(warp_index()) * (is_long ? warp_lanes : 1);
  bucket_run next = run_of_lane(first_tile);
  LANEFOLD_KEEP_ROLLED
  for (; first_tile < share.end_tile; first_tile += max_block_threads) {
    const line_of_runs line(next);
    next = run_of_lane(first_tile + max_block_threads);
    LANEFOLD_KEEP_ROLLED
    for (int first = 0; first < line.size(); first += rows * warp_lanes) {
      line_of_runs::piece pieces[rows];
      auto addends = zeroed_packet<packet<addend<T>, length>, rows>();
      auto members = zeroed_packet<packet<uint16, length>, rows>();
      LANEFOLD_UNROLL
      for (int row = 0; row < rows; ++row) {
        const auto& piece = pieces[row] = line[first + row * warp_lanes + lane_index()];
        if (piece.run.first == piece.run.end) continue;
        const int64 at = scratch.items_of(first_tile + piece.lane * lane_stride).first + piece.place;
        addends[row] = scratch_items<packet<addend<T>, length>>(scratch.addends() + at).get(0);
        members[row] = scratch_items<packet<uint16, length>>(scratch.members() + at).get(0);
      }
      LANEFOLD_UNROLL
      for (int at = 0; at < rows * length; ++at) {
        const int row = at / length;
        const int place = pieces[row].place + at % length;
        if (place >= pieces[row].run.first && place < pieces[row].run.end)
          visit(members[row][at % length] % uint32{bucket_groups}, addends[row][at % length]);
      }
    }
  }
}

}  // namespace lanefold::detail
