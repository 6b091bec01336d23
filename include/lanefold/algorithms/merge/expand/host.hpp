// A repeat or a batched copy on CPU threads. One pass checks and sums the counts of each group of items. The
// next gives each block an equal share of their sum, whichever items that falls to.
#pragma once

#include <lanefold/algorithms/framework/host_buffer.hpp>
#include <lanefold/algorithms/framework/host_call.hpp>
#include <lanefold/algorithms/merge/expand/job.hpp>
#include <lanefold/core/search.hpp>

namespace lanefold::detail {

template <class Counts>
class host_expansion {
  static constexpr int64 group_items = 1024;

 public:
  host_expansion(const Counts& counts, const host_call& of_items)
      : counts_(counts),
        of_items_(of_items),
        groups_(divide_up(of_items.count, group_items)),
        starts_(groups_ + 1) {
    int64* const starts = starts_.data();
    for_each_block(of_items, group_items, block_order::any, [&](const host_block& group, turnstile&) {
      int64 sum = 0;
      for (int64 item = group.first; item < group.end; ++item) {
        const auto count = access::read(counts, item);
        check_not_negative_count(count, item);
        sum += usable_count(count);
      }
      starts[group.index + 1] = sum;
    });
    starts[0] = 0;
    for (int64 group = 0; group < groups_; ++group)
      starts[group + 1] = add_units{}(starts[group], starts[group + 1]);
  }

  [[nodiscard]] int64 total() const { return starts_.data()[groups_]; }

  // Calls visit(item, the sum of the counts before it, first, end) for parts [first, end) of each item's
  // count.
  template <class Visitor>
  void for_each_part(int64 block_size, const Visitor& visit) const {
    const int64* const starts = starts_.data();
    for_each_block(
        of_items_.with_count(total()), block_size, block_order::any,
        [&](const host_block& block, turnstile&) {
          const int64 group =
              partition_point(int64{1}, groups_, [&](int64 next) { return starts[next] <= block.first; }) - 1;
          int64 start = starts[group];
          for (int64 item = group * group_items; item < of_items_.count && start < block.end; ++item) {
            const int64 count = usable_count(access::read(counts_, item));
            const int64 first = larger<int64>(block.first - start, 0);
            if (first < count) visit(item, start, first, smaller(block.end - start, count));
            start += count;
          }
        });
  }

 private:
  Counts counts_;
  host_call of_items_;
  int64 groups_;
  host_buffer<int64> starts_;
};

template <class In, class Counts, class Out>
void run_on_host(const repeat_job<In, Counts, Out>& job, const host_call& call) {
  const host_expansion<Counts> expansion(job.counts, call.with_count(job.item_count));
  if (!check_repeat_size(expansion.total(), call.count)) return;
  expansion.for_each_part(host_block_items(job.unit_bytes),
                          [&](int64 item, int64 start, int64 first, int64 end) {
                            const value_of<In> value = access::read(job.in, item);
                            const Out out = job.out;  // No store can change it.
                            for (int64 place = start + first; place < start + end; ++place)
                              access::write(out, place, value);
                          });
}

template <class Sources, class Destinations, class Counts>
void run_on_host(const batched_copy_job<Sources, Destinations, Counts>& job, const host_call& call) {
  constexpr int64 block_items = host_block_items(sizeof(value_of<value_of<Sources>>));
  const host_expansion<Counts> expansion(job.counts, call);
  expansion.for_each_part(block_items, [&](int64 range, int64 /*start*/, int64 first, int64 end) {
    const auto source = access::read(job.sources, range);
    const auto destination = access::read(job.destinations, range);
    for (int64 item = first; item < end; ++item) access::write(destination, item, access::read(source, item));
  });
}

}  // namespace lanefold::detail
