// A top-k on CPU threads, by the kernel's method.
#pragma once

#include <lanefold/algorithms/sort/merge_sort/host.hpp>
#include <lanefold/algorithms/sort/top_k/lists.hpp>

namespace lanefold::detail {

// Candidates arrive in the order of their indices, so a stable sort breaks their ties.
template <class Job>
class host_candidates {
  using Key = typename Job::key;

  struct entry {
    Key key;
    int64 index;
  };

 public:
  host_candidates(const Job& job, int64 capacity) : job_(job), capacity_(capacity), buffer_(2 * capacity) {}

  void list_best(const top_k_lists<on_host, Job>& lists, const top_k_piece& piece) const {
    entry* const best = buffer_.data();
    int64 count = 0;
    bool has_bar = false;
    for (int64 index = piece.items.first; index < piece.items.end; ++index) {
      const Key key = access::read(job_.in, index);
      if (has_bar && !goes_before<on_host>(job_.order, key, best[job_.k - 1].key)) continue;
      best[count++] = {key, index - piece.segment_items.first};
      if (count < capacity_) continue;
      count = keep_best(count);
      has_bar = count == job_.k;
    }
    count = keep_best(count);

    const auto to = lists.destination_of(piece, piece.items, 0);
    for (int64 rank = 0; rank < count; ++rank)
      lists.put(to, rank, {to_raw(best[rank].key), best[rank].index});
  }

 private:
  [[nodiscard]] int64 keep_best(int64 count) const {
    host_merger<entry, decltype(job_.order)>{job_.order}.sort(buffer_.data(), buffer_.data() + capacity_,
                                                              count);
    return smaller(count, job_.k);
  }

  const Job& job_;
  int64 capacity_;
  host_buffer<entry> buffer_;
};

template <class In, class Segments, class... Parts>
void run_on_host(const top_k_job<In, Segments, Parts...>& job, const host_call& call) {
  using job_type = top_k_job<In, Segments, Parts...>;
  using lists_type = top_k_lists<on_host, job_type>;
  if constexpr (has_offsets<Segments>) {
    for (int64 segment = 0; segment < job.segments.count; ++segment)
      check_holds_k<on_host>(job.segments, segment, job.k, call.count);
  }
  const auto borders = borders_of<on_host>(job.segments, call.count);
  if (job.k == 0 || borders.segment_count == 0) return;

  // A bar spares most items only in a slice of many times k, but there must be slices for several threads.
  const int64 slice_items =
      larger(host_block_items(sizeof(value_of<In>)), 256 * smaller(job.k, call.count / 4096));
  const top_k_slices slices{call.count, slice_items, job.k};
  const host_buffer<typename lists_type::entry> memory(2 * slices.count() * slices.room());
  const lists_type lists(job, slices, memory.data());

  for_each_block(call, slice_items, block_order::any, [&](const host_block& block, turnstile&) {
    const host_candidates<job_type> best(job, slices.room());
    const auto skip_none = [](int64 segment) { return segment; };
    for_each_piece(borders, {block.first, block.end}, skip_none,
                   [&](const top_k_piece& piece) { best.list_best(lists, piece); });
  });
  for (int round = 0; int64{1} << round < slices.count(); ++round) {
    for_each_block(call, slice_items, block_order::any, [&](const host_block& block, turnstile&) {
      for_each_outer_piece(borders, {block.first, block.end},
                           [&](const top_k_piece& piece) { lists.merge(piece, round, 0, 1, slice_items); });
    });
  }
}

}  // namespace lanefold::detail
