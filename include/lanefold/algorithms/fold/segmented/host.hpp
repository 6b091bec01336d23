// A scan or reduce over adjacent segments on CPU threads. Blocks hold equal numbers of items. Each folds the
// segment that it leaves open, trades that for the one that is open before it, and then does its segments.
#pragma once

#include <lanefold/algorithms/fold/fold_host.hpp>
#include <lanefold/algorithms/fold/segmented/host_offset_checks.hpp>
#include <lanefold/algorithms/framework/exact_output.hpp>

namespace lanefold::detail {

// The segments that end in a block, by their borders.
template <class Borders>
struct ends_by_borders {
  const Borders& borders;
  index_range ending;
  int64 open_first;  // The block's first item after its last segment end.

  ends_by_borders(const Borders& all, index_range items)
      : borders(all),
        ending{all.segment_of(items.first, {0, all.segment_count}),
               all.segment_of(items.end, {0, all.segment_count})},
        open_first(clamped(all.begin_of(ending.end), items.first, items.end)) {}

  [[nodiscard]] int64 count() const { return ending.end - ending.first; }

  // Calls visit(segment, its items in the block) for those that have any.
  template <class Visitor>
  void for_each(int64 first, int64 /*segments_before*/, const Visitor& visit) const {
    for (int64 segment = ending.first; segment < ending.end; ++segment) {
      const int64 end = smaller(borders.begin_of(segment + 1), open_first);
      if (end <= first) continue;
      visit(segment, index_range{first, end});
      first = end;
    }
  }
};

// The runs of keys that end in a block. Once made, it reads no key outside the block, so results may replace
// the keys.
template <class Runs>
struct ends_by_keys {
  const Runs& runs;
  int64 ends = 0;
  int64 open_first;

  ends_by_keys(const Runs& all, index_range items, int64 item_count) : runs(all), open_first(items.first) {
    for (int64 index = items.first; index < items.end; ++index) {
      const bool is_end = index + 1 == item_count || runs.changes_after(index);
      ends += is_end ? 1 : 0;
      open_first = is_end ? index + 1 : open_first;
    }
  }

  [[nodiscard]] int64 count() const { return ends; }

  template <class Visitor>
  void for_each(int64 first, int64 segment, const Visitor& visit) const {
    while (first < open_first) {
      int64 end = first + 1;
      while (end < open_first && !runs.changes_after(end - 1)) ++end;
      visit(segment++, index_range{first, end});
      first = end;
    }
  }
};

// Calls finish(segment, the index of its end, its fold), and gives the number of segments. number_at(item)
// says whose init is that of the segment which begins at an item.
template <class T, fold_kind Kind, class... Parts, class FindEnds, class NumberAt, class Finish>
int64 fold_segments(const segmented_job<T, Kind, Parts...>& job, const host_call& call, index_range items,
                    const FindEnds& find_ends, const NumberAt& number_at, const Finish& finish) {
  if (items.first == items.end) return 0;
  const auto folder = make_host_folder<T, Kind>(job.in, job.op);
  using partial_sum = partial<sum_of<decltype(folder)>>;
  const partial_sum start = folder.start_from(job.init, number_at(items.first));
  const auto start_at = [&](int64 item) {
    return is_per_segment<decltype(job.init)> && item < items.end
               ? folder.start_from(job.init, number_at(item))
               : start;
  };
  auto carry = fold_from(folder, start);
  int64 segment_count = 0;

  const auto do_block = [&](const host_block& block, turnstile& turns) {
    const index_range mine{items.first + block.first, items.first + block.end};
    const auto ends = find_ends(mine);
    const partial_sum open =
        carry_through<fold_kind::reduce>(partial_sum{}, folder, job.out, ends.open_first, mine.end);

    if (!turns.wait(block.index)) return;
    partial_sum sum = carry.so_far(folder);
    const int64 segments_before = segment_count;
    if (ends.open_first > mine.first) carry.restart(start_at(ends.open_first));
    if (open.exists) carry.append(folder, open.value);
    segment_count += ends.count();
    turns.pass(block.index);

    ends.for_each(mine.first, segments_before, [&](int64 segment, index_range piece) {
      sum = carry_through<Kind>(sum, folder, job.out, piece.first, piece.end);
      if constexpr (Kind == fold_kind::reduce || has_total<decltype(job.total)>) {
        finish(segment, piece.end, detail::convert<T>(sum.value));
      }
      sum = start_at(piece.end);
    });
    if constexpr (Kind != fold_kind::reduce)
      carry_through<Kind>(sum, folder, job.out, ends.open_first, mine.end);
  };
  for_each_block(call.with_count(items.end - items.first), host_block_items(sizeof(T)), block_order::in_turn,
                 do_block);
  return segment_count;
}

template <class T, fold_kind Kind, class Segments, class... Parts>
  requires has_borders<Segments>
void run_on_host(const segmented_job<T, Kind, Segments, Parts...>& job, const host_call& call) {
  check_offsets_on_host(as_given(job.segments), call,
                        [&](int64 segment) { write_empty_segment<on_host>(job, segment, segment); });
  const auto borders = borders_of<on_host>(job.segments, call.count);
  const auto find_ends = [&](index_range items) { return ends_by_borders(borders, items); };
  const auto number_at = [&](int64 item) {
    return given_number<Segments>(borders.segment_of(item, {0, borders.segment_count}),
                                  borders.segment_count);
  };
  const auto finish = [&](int64 segment, int64 /*end*/, const T& sum) {
    write_segment<on_host>(job, given_number<Segments>(segment, borders.segment_count), sum);
  };
  fold_segments(job, call, borders.items, find_ends, number_at, finish);
}

template <class T, fold_kind Kind, class Keys, class Equal, class... Parts>
void run_on_host(const segmented_job<T, Kind, key_runs<Keys, Equal>, Parts...>& job, const host_call& call) {
  const auto find_ends = [&](index_range items) { return ends_by_keys(job.segments, items, call.count); };
  const auto number_at = [](int64 /*item*/) { return 0; };
  if constexpr (Kind == fold_kind::reduce) {
    const auto write_key = [&](int64 run, int64 first) {
      if (first == call.count || run >= job.out.keys.capacity) return;
      access::write(job.out.keys.items, run, access::read(job.segments.keys, first));
    };
    const auto finish = [&](int64 run, int64 end, const T& result) {
      if (run < job.out.values.capacity) access::write(job.out.values.items, run, result);
      write_key(run + 1, end);
    };
    write_key(0, 0);
    access::write(exact_output(job.out.count), 0,
                  fold_segments(job, call, {0, call.count}, find_ends, number_at, finish));
  } else {
    fold_segments(job, call, {0, call.count}, find_ends, number_at, nullptr);
  }
}

}  // namespace lanefold::detail
