// A team of a warp's lanes finds the best k of a short segment, which it holds in registers. The k-th of the
// lanes' best items is the bar, and the rank of an item that passes is the number of better ones.
#pragma once

#include <lanefold/algorithms/sort/top_k/scored_items.hpp>
#include <lanefold/collectives/staging.hpp>

namespace lanefold::detail {

// A user's order could contradict itself, and then some ranks would have no item.
template <class Job>
inline constexpr bool has_teams = Job::keys().has_scores && !is_same<decltype(Job::segments), whole_input>;

template <class Job>
class team_select {
  using Ranking = ranking_of<Job>;
  using entry = typename Ranking::entry;
  static constexpr int compared_at_once = 4;

 public:
  // `lanes` is a power of two, and no less than k or `compared_at_once`.
  LANEFOLD_DEVICE team_select(const Job& job, int lanes)
      : job_(job),
        k_(static_cast<int>(job.k)),
        lanes_(lanes),
        member_(thread_index() & (lanes - 1)),
        memory_(shared_memory() + thread_index() / lanes * team_bytes(Job::keys(), k_)) {}

  // Every lane of the warp must call it. A team with no segment has a count of zero, and the origin of any item.
  LANEFOLD_DEVICE void run(int64 segment, int64 origin, int count) const {
    sync_warp();
    if (member_ == 0) *claims() = 0;
    collect(origin, count);
    const auto passed = static_cast<int>(*claims());
    if (member_ < (-passed & (compared_at_once - 1))) buffer().set(passed + member_, entry::none());
    sync_warp();

    LANEFOLD_KEEP_ROLLED
    for (int place = member_; place < passed; place += lanes_) {
      const entry item = buffer().get(place);
      const int rank = count_better(item, passed);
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

  LANEFOLD_DEVICE void collect(int64 origin, int count) const {
    const scored_items<Job, team_lane_items> items(job_, origin, larger(count, 1), 0, member_, lanes_);
    const entry sorted = sort_lanes(Ranking{job_.order}, items.best_with(entry::none()), lanes_);
    const entry bar = shuffle(sorted, thread_index() - member_ + k_ - 1);
    sync_warp();
    uint32 waiting = items.passing(bar);
    if (waiting != 0 && count > 0) {
      auto place = static_cast<int>(atomic_add(claims(), static_cast<uint32>(count_bits(waiting))));
      LANEFOLD_KEEP_ROLLED
      for (; waiting != 0; ++place) buffer().set(place, items.take_from(waiting));
    }
    sync_warp();
  }

  [[nodiscard]] LANEFOLD_DEVICE int count_better(const entry& item, int passed) const {
    const Ranking ranks{job_.order};
    int better = 0;
    LANEFOLD_KEEP_ROLLED
    for (int place = 0; place < passed; place += compared_at_once) {
      const auto others = buffer().template load<compared_at_once>(place);
      LANEFOLD_UNROLL
      for (int other = 0; other < compared_at_once; ++other) {
        if (ranks.is_better(others[other], item)) ++better;
      }
    }
    return better;
  }

  const Job& job_;
  int k_;
  int lanes_;
  int member_;
  uint8* memory_;
};

// The launch's teams take turns at the segments, and leave out those that are too long for them.
template <class Job, class Borders>
LANEFOLD_DEVICE void select_in_teams(const Job& job, const Borders& borders, const tiling& tiles) {
  const int lanes = tiles.lines.lanes;
  const int lane_bits = count_bits(static_cast<uint32>(lanes - 1));
  const team_select<Job> team(job, lanes);
  const int64 teams = launch_threads(tiles) >> lane_bits;
  LANEFOLD_KEEP_ROLLED
  for (int64 segment = launch_thread_index() >> lane_bits; ballot(segment < borders.segment_count) != 0;
       segment += teams) {
    int64 origin = 0;
    int count = 0;
    if (segment < borders.segment_count) {
      const index_range items = items_of_segment(borders, segment);
      if (items.first < items.end && is_for_team(items, lanes)) {
        origin = items.first;
        count = static_cast<int>(items.end - items.first);
      }
    }
    if (!Borders::allows_empty || ballot(count > 0) != 0) team.run(segment, origin, count);
  }
}

}  // namespace lanefold::detail
