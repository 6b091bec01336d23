// A team of a warp's lanes finds the best k of a short segment, which it holds in registers. The k-th of the
// lanes' best items is the bar, and the rank of an item that passes is the number of better ones.
#pragma once

#include <lanefold/algorithms/sort/top_k/candidates.hpp>
#include <lanefold/algorithms/sort/top_k/scored_items.hpp>

namespace lanefold::detail {

// A user's order could contradict itself, and then some ranks would have no item.
template <class Job>
inline constexpr bool has_teams = Job::keys().has_scores && !is_same<decltype(Job::segments), whole_input>;

template <class Job>
class team_select {
  using Ranking = ranking_of<Job>;
  using entry = typename Ranking::entry;

 public:
  // `lanes` is a power of two, and no less than k or `compared_at_once`.
  LANEFOLD_DEVICE team_select(const Job& job, int lanes)
      : job_(job),
        k_(static_cast<int>(job.k)),
        lanes_(lanes),
        member_(thread_index() & (lanes - 1)),
        memory_(shared_memory() + (thread_index() >> exponent_of(lanes)) * team_bytes(Job::keys(), k_)) {}

  // Every lane of the warp must call it. A team with no segment has a count of zero, and the origin of any
  // item.
  LANEFOLD_DEVICE void run(int64 segment, int64 origin, int count) const {
    sync_warp();
    if (member_ == 0) *claims() = 0;
    collect(origin, count);
    const auto passed = static_cast<int>(*claims());
    pad_for_ranking(buffer(), passed, member_);
    sync_warp();

    LANEFOLD_KEEP_ROLLED
    for (int place = member_; place < passed; place += lanes_) {
      const entry item = buffer().get(place);
      const int rank = rank_among(Ranking{job_.order}, buffer(), 0, passed, item);
      if (rank >= k_) continue;
      in_kernel::write(job_.out, segment * k_ + rank, key_of_candidate(job_, origin, item));
      in_kernel::write(job_.out_indices, segment * k_ + rank, int64{item.offset});
    }
  }

 private:
  [[nodiscard]] LANEFOLD_DEVICE uint32* claims() const { return reinterpret_cast<uint32*>(memory_); }

  [[nodiscard]] LANEFOLD_DEVICE staged_items<entry> buffer() const {
    return staged_items<entry>(memory_ + candidate_count_bytes);
  }

  // Scores alone sort in a third of the time. Their offsets matter only if the next lane's ties with the bar.
  [[nodiscard]] LANEFOLD_DEVICE entry bar_among(const entry& best_of_lane) const {
    const Ranking ranks{job_.order};
    const int first_lane = thread_index() - member_;
    const auto sorted = sort_lanes(ranks, from_raw<typename Ranking::number>(best_of_lane.score), lanes_);
    const auto score = shuffle(sorted, first_lane + k_ - 1);
    if (ballot(member_ == (k_ & (lanes_ - 1)) && sorted == score) == 0)
      return {entry::no_offset, to_raw(score)};
    return shuffle(sort_lanes(ranks, best_of_lane, lanes_), first_lane + k_ - 1);
  }

  LANEFOLD_DEVICE void collect(int64 origin, int count) const {
    const scored_items<Job, team_lane_items> items(job_, origin, larger(count, 1), 0, member_, lanes_);
    uint32 waiting = items.passing(bar_among(items.best_with(entry::none())));
    sync_warp();
    if (waiting != 0 && count > 0) {
      auto place = static_cast<int>(atomic_add(claims(), static_cast<uint32>(count_bits(waiting))));
      LANEFOLD_KEEP_ROLLED
      for (; waiting != 0; ++place) buffer().set(place, items.take_from(waiting));
    }
    sync_warp();
  }

  const Job& job_;
  int k_;
  int lanes_;
  int member_;
  uint8* memory_;
};

struct team_segment {
  int64 origin = 0;
  int count = 0;  // It is zero if the segment is not a team's, or does not exist.
};

template <class Borders>
LANEFOLD_DEVICE team_segment segment_of_team(const Borders& borders, int64 segment, int lanes) {
  if (segment >= borders.segment_count) return {};
  const index_range items = items_of_segment(borders, segment);
  if (Borders::allows_empty && (items.first >= items.end || !is_for_team(items, lanes))) return {};
  return {items.first, static_cast<int>(items.end - items.first)};
}

// The launch's teams take turns at the segments.
template <class Job, class Borders>
LANEFOLD_DEVICE void select_in_teams(const Job& job, const Borders& borders, const tiling& tiles) {
  const int lanes = tiles.lines.lanes;
  const team_select<Job> team(job, lanes);
  const int64 teams = launch_threads(tiles) >> exponent_of(lanes);
  LANEFOLD_KEEP_ROLLED
  for (int64 segment = launch_thread_index() >> exponent_of(lanes);
       ballot(segment < borders.segment_count) != 0; segment += teams) {
    const team_segment mine = segment_of_team(borders, segment, lanes);
    if (!Borders::allows_empty || ballot(mine.count > 0) != 0) team.run(segment, mine.origin, mine.count);
  }
}

}  // namespace lanefold::detail
