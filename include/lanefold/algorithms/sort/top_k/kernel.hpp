// A top-k that sorts only the few items that pass a bar. In the first launch, teams of lanes take the short
// segments, and each block the other pieces of its slice. Each later launch is a round of merges, for the
// segments that span several slices.
#pragma once

#include <lanefold/algorithms/sort/top_k/block_select.hpp>
#include <lanefold/algorithms/sort/top_k/lists.hpp>
#include <lanefold/algorithms/sort/top_k/team_select.hpp>

namespace lanefold::detail {

template <class Job>
class top_k_block {
  using Key = typename Job::key;
  using Ranking = ranking_of<Job>;
  using entry = typename Ranking::entry;
  using lists_type = top_k_lists<in_kernel, Job>;

 public:
  LANEFOLD_DEVICE top_k_block(const Job& job, const tiling& tiles, const top_k_slices& slices)
      : job_(job),
        lists_(job, slices, reinterpret_cast<typename lists_type::entry*>(tiles.records)),
        best_(Ranking{job.order}, block_threads() * tiles.items_per_thread) {}

  LANEFOLD_DEVICE void list_best(const top_k_piece& piece) {
    const int count = block_select<Job>(job_, piece.items, best_).run();
    const auto to = lists_.destination_of(piece, piece.items, 0);
    const int64 first_index = piece.items.first - piece.segment_items.first;
    LANEFOLD_KEEP_ROLLED
    for (int rank = thread_index(); rank < count; rank += block_threads()) {
      const auto item = best_.front().get(rank);
      lists_.put(to, rank,
                 {to_raw(key_of_candidate(job_, piece.items.first, item)), first_index + item.offset});
    }
  }

  LANEFOLD_DEVICE void merge(const top_k_piece& piece, int round, int fan_in_bits) {
    constexpr int ranks_per_search = 4;
    if (2 * job_.k > best_.capacity())
      return lists_.merge(piece, round, thread_index(), block_threads(), ranks_per_search);
    const list_group group = lists_.group_of(piece, round, fan_in_bits);
    if (group.is_needed && group.items.first == piece.items.first) merge_on_chip(piece, group, round);
  }

 private:
  // Each list gets k places, and a candidate's offset is the place that it started in.
  LANEFOLD_DEVICE void merge_on_chip(const top_k_piece& piece, const list_group& group, int round) {
    const auto k = static_cast<int>(job_.k);
    const auto lists = lists_.lists_of(group, round);
    const int places = k * lists.count;
    constexpr int rows = smaller(Job::keys().thread_items(), 4);
    sync_block();
    LANEFOLD_KEEP_ROLLED
    for (int first = thread_index(); first < places; first += rows * block_threads()) {
      const auto items = make_packet<entry, rows>([&](int row) {
        const int place = smaller(first + row * block_threads(), places - 1);
        const auto key = from_raw<Key>(lists.nearest(place / k, place % k).bits);
        const entry item{static_cast<uint32>(place), Ranking::score_of(key)};
        return either(place % k < lists.length_of(place / k), item, entry::none());
      });
      LANEFOLD_UNROLL
      for (int row = 0; row < rows; ++row) {
        if (first + row * block_threads() < places)
          best_.front().set(first + row * block_threads(), items[row]);
      }
    }
    candidate_merger<Ranking>(best_, places, k).merge_runs(k);

    const auto to = lists_.destination_of(piece, group.items, round + 1);
    const auto count = static_cast<int>(smaller(group.items.end - group.items.first, job_.k));
    LANEFOLD_KEEP_ROLLED
    for (int rank = thread_index(); rank < count; rank += block_threads()) {
      const auto place = static_cast<int>(best_.front().get(rank).offset);
      lists_.put(to, rank, lists.nearest(place / k, place % k));
    }
  }

  const Job& job_;
  lists_type lists_;
  candidates<Ranking> best_;
};

// The first segment from `segment` on that is no team's, or else one past the slice. Every lane must call it.
template <class Borders>
LANEFOLD_DEVICE int64 skip_teams(const Borders& borders, int64 segment, int64 slice_end, int lanes) {
  LANEFOLD_KEEP_ROLLED
  for (;; segment += warp_lanes) {
    const int64 mine = segment + lane_index();
    bool stops = mine >= borders.segment_count;
    if (!stops) {
      const index_range items = items_of_segment(borders, mine);
      stops = items.first >= slice_end || !is_for_team(items, lanes);
    }
    if (const uint32 votes = ballot(stops); votes != 0) return segment + first_lane_of(votes);
  }
}

template <class Job, class Borders>
LANEFOLD_DEVICE void select_in_slice(const Job& job, const Borders& borders, const tiling& tiles) {
  // Only a slice of segments by offsets can have both kinds.
  constexpr bool may_have_short_segments = has_teams<Job> && Borders::allows_empty;
  const top_k_slices slices{tiles.item_count, tiles.chunks, job.k};
  const index_range slice = slices.items_of(block_index());
  top_k_block<Job> block(job, tiles, slices);
  if (tiles.step > 0) {
    for_each_outer_piece(borders, slice, [&](const top_k_piece& piece) {
      if (!is_for_team(piece.segment_items, tiles.lines.lanes))
        block.merge(piece, tiles.step - 1, tiles.fan_out_bits);
    });
    return;
  }
  const auto next_from = [&](int64 segment) {
    if constexpr (may_have_short_segments)
      segment = skip_teams(borders, segment, slice.end, tiles.lines.lanes);
    return segment;
  };
  for_each_piece(borders, slice, next_from, [&](const top_k_piece& piece) { block.list_best(piece); });
}

// Another block may report a fault at any time, so one thread looks for all. Every thread must call it.
LANEFOLD_DEVICE bool has_faulted(const tiling& tiles) {
  if (tiles.verdict == nullptr) return false;
  uint8* const answer = shared_memory();
  if (thread_index() == 0) *answer = tiles.verdict->exists() ? 1 : 0;
  sync_block();
  return *answer != 0;
}

template <class In, class Segments, class... Parts>
LANEFOLD_DEVICE void run_kernel(const top_k_job<In, Segments, Parts...>& job, const tiling& tiles) {
  wait_for_earlier_kernels();
  const auto borders = borders_of<in_kernel>(job.segments, tiles.item_count);
  if constexpr (has_offsets<Segments>) {
    const int64 unchecked = tiles.step == 0 ? borders.segment_count : 0;
    for (int64 segment = launch_thread_index(); segment < unchecked; segment += launch_threads(tiles))
      check_holds_k<in_kernel>(job.segments, segment, job.k, tiles.item_count);
    // After bad offsets some lists were never written, and the order must see only real items.
    if (tiles.step > 0 && has_faulted(tiles)) return;
  }
  if (job.k == 0) return;

  if constexpr (has_teams<top_k_job<In, Segments, Parts...>>) {
    if (tiles.step == 0 && tiles.lines.lanes > 0) {
      select_in_teams(job, borders, tiles);
      if constexpr (!has_offsets<Segments>) return;
    }
  }
  select_in_slice(job, borders, tiles);
}

}  // namespace lanefold::detail
