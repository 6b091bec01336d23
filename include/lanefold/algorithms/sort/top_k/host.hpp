// A top-k on CPU threads. Each streams its slices past a rising bar, and their lists are merged in pairs.
#pragma once

#include <lanefold/algorithms/sort/merge_sort/host.hpp>
#include <lanefold/algorithms/sort/top_k/lists.hpp>
#include <lanefold/core/partial.hpp>

namespace lanefold::detail {

// Candidates arrive in the order of their indices, so a stable sort breaks their ties.
template <class Key>
struct host_candidate {
  Key key;
  int64 index;
};

template <class Job>
class host_candidates {
  using Key = typename Job::key;
  using entry = host_candidate<Key>;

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

// A bar that k items are nearly sure to pass, from one item in every `stride`. It has four standard
// deviations to spare.
template <class Job>
partial<host_candidate<typename Job::key>> guess_bar_on_host(const Job& job, int64 count) {
  using entry = host_candidate<typename Job::key>;
  const int64 stride = larger<int64>(count / 16384, 32);
  const int64 samples = count / stride;
  const int64 hits = divide_up(job.k, stride);
  int64 deviation = 1;
  while (deviation * deviation < hits) ++deviation;
  const int64 rank = hits + 4 * deviation;
  if (rank >= samples) return {placeholder<entry>(), false};

  const host_buffer<entry> sample(2 * samples);
  for (int64 stratum = 0; stratum < samples; ++stratum) {
    const int64 index =
        stratum * stride + place_in_stratum(static_cast<uint32>(stratum), static_cast<uint32>(stride));
    sample.data()[stratum] = {access::read(job.in, index), index};
  }
  host_merger<entry, decltype(job.order)>{job.order}.sort(sample.data(), sample.data() + samples, samples);
  return {sample.data()[rank], true};
}

// Where k is a large part of one segment, a slice would keep most of its items. So all threads share one bar.
// It fails if too few items pass, or far too many.
template <class Job>
bool select_by_shared_bar(const Job& job, const host_call& call) {
  using entry = host_candidate<typename Job::key>;
  const partial<entry> bar = guess_bar_on_host(job, call.count);
  const int64 room = bar.exists ? smaller(4 * job.k + 1024, call.count) : call.count;
  const host_buffer<entry> passed(room);
  int64 passed_count = 0;
  const auto is_better = [&](const entry& a, const entry& b) {
    return a.index < b.index ? !goes_before<on_host>(job.order, b.key, a.key)
                             : goes_before<on_host>(job.order, a.key, b.key);
  };
  const int64 block_items = host_block_items(sizeof(entry));
  for_each_block(call, block_items, block_order::in_turn, [&](const host_block& block, turnstile& turns) {
    const host_buffer<entry> mine(block.end - block.first);
    int64 count = 0;
    for (int64 index = block.first; index < block.end; ++index) {
      const entry item{access::read(job.in, index), index};
      if (!bar.exists || !is_better(bar.value, item)) mine.data()[count++] = item;
    }
    if (!turns.wait(block.index)) return;
    const int64 place = passed_count;
    passed_count += count;
    turns.pass(block.index);
    if (place + count <= room)
      detail::copy_bytes(passed.data() + place, mine.data(), static_cast<uint64>(count) * sizeof(entry));
  });
  if (passed_count < job.k || passed_count > room) return false;

  const host_buffer<entry> alternate(passed_count);
  const host_merger<entry, decltype(job.order)> merger{job.order};
  const entry* const sorted = merger.sort(passed.data(), alternate.data(), call.with_count(passed_count));
  for_each_block(call.with_count(job.k), block_items, block_order::any,
                 [&](const host_block& block, turnstile&) {
                   for (int64 rank = block.first; rank < block.end; ++rank) {
                     on_host::write(job.out, rank, sorted[rank].key);
                     on_host::write(job.out_indices, rank, sorted[rank].index);
                   }
                 });
  return true;
}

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

  if constexpr (!has_offsets<Segments>) {
    const bool is_large_part = borders.segment_count == 1 && job.k >= call.count / 1024;
    if (is_large_part && select_by_shared_bar(job, call)) return;
  }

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
