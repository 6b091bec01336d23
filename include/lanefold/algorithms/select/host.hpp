// A select or partition on CPU threads. A block packs its parts on the stack, takes its turn to learn where
// they go, and copies them there. By then all earlier blocks have read their items, so it works in place.
#pragma once

#include <lanefold/algorithms/framework/exact_output.hpp>
#include <lanefold/algorithms/framework/host_call.hpp>
#include <lanefold/algorithms/select/job.hpp>
#include <lanefold/algorithms/select/shared_buffer.hpp>

namespace lanefold::detail {

template <class Flags, class T>
int part_on_host(const by_flags<Flags>& chooser, const T& /*item*/, int64 index) {
  return detail::convert<bool>(access::read(chooser.flags, index)) ? 0 : 1;
}

template <class Keys, class Equal, class T>
int part_on_host(const key_runs<Keys, Equal>& runs, const T& /*item*/, int64 index) {
  return index == 0 || runs.changes_after(index - 1) ? 0 : 1;
}

template <class... Predicates, class T>
int part_on_host(const by_predicates<Predicates...>& chooser, const T& item, int64 /*index*/) {
  return chooser.template part_of<on_host>(item);
}

template <class T, class Out>
void copy_part(const T* packed, int64 count, const bounded_output<Out> out, int64 first) {
  const int room = out.room_for(first, static_cast<int>(count));
  for (int index = 0; index < room; ++index) access::write(out.items, first + index, packed[index]);
}

template <class Job, int... Part>
void select_on_host(const Job& job, const host_call& call, index_list<Part...>) {
  using T = value_of<decltype(job.in)>;
  constexpr int block_items = small_host_block_items(Job::parts * sizeof(T));
  part_sizes<Job::parts> all{};

  for_each_block(call, block_items, block_order::in_turn, [&](const host_block& block, turnstile& turns) {
    const Job copy = job;  // No store can change it.
    packet<T, block_items> packed[Job::parts];
    part_sizes<Job::parts> mine{};
    for (int64 index = block.first; index < block.end; ++index) {
      // Every part gets the item and only one keeps it, which leaves no branch to mispredict.
      const T item = access::read(copy.in, index);
      const int part = part_on_host(copy.chooser, item, index);
      ((packed[Part].items[mine.of[Part]] = item, mine.of[Part] += part == Part ? 1 : 0), ...);
    }

    if (!turns.wait(block.index)) return;
    const part_sizes<Job::parts> before = all;
    all = all + mine;
    turns.pass(block.index);

    (copy_part(packed[Part].items, mine.of[Part], get<Part>(job.outs), before.of[Part]), ...);
  });
  for (int part = 0; part < Job::reported_counts; ++part)
    access::write(exact_output(job.counts), part, all.of[part]);
  check_parts_stay_apart(job, all);
}

template <class... Parts>
void run_on_host(const select_job<Parts...>& job, const host_call& call) {
  select_on_host(job, call, make_index_list<select_job<Parts...>::parts>{});
}

}  // namespace lanefold::detail
