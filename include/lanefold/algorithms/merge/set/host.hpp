// A set operation on CPU threads. A block packs its results on the stack, takes its turn to learn where they
// go, and copies them there.
#pragma once

#include <lanefold/algorithms/framework/exact_output.hpp>
#include <lanefold/algorithms/framework/host_call.hpp>
#include <lanefold/algorithms/merge/set/job.hpp>

namespace lanefold::detail {

// Gives how many keys it has packed. The job is a copy, so that no store can change it.
template <class Job>
int pack_set(const Job job, const path_piece& piece, typename Job::key* packed) {
  input_cut next = piece.first;
  const input_cut end{next.left + piece.left_count, next.right + piece.count - piece.left_count};
  int count = 0;
  // Every key is written and only some are counted, which leaves no branch to mispredict.
  const auto take = [&](const auto& key, set_step step) {
    packed[count] = key;
    count += step.is_kept(Job::keeps) ? 1 : 0;
    next.left += step.passes_left ? 1 : 0;
    next.right += step.passes_right ? 1 : 0;
  };
  while (next.left < end.left && next.right < end.right) {
    const auto left = access::read(job.keys.left, next.left);
    const auto right = access::read(job.keys.right, next.right);
    const set_step step = next_set_step<on_host>(job.less, true, left, true, right);
    take(step.passes_left ? left : right, step);
  }
  while (next.left < end.left) take(access::read(job.keys.left, next.left), {true, false});
  while (next.right < end.right) take(access::read(job.keys.right, next.right), {false, true});
  return count;
}

template <int Keeps, class Keys, class... Parts>
void run_on_host(const set_job<Keeps, Keys, Parts...>& job, const host_call& call) {
  constexpr int block_items = small_host_block_items(Keys::item_bytes);
  const auto cut_after = [&](int64 taken) {
    return find_cut<on_host, true>(job.keys, job.counts, job.less, taken, block_items);
  };
  int64 all = 0;
  for_each_block(call, block_items, block_order::in_turn, [&](const host_block& block, turnstile& turns) {
    packet<typename Keys::item, block_items + 1> packed;
    const path_piece piece = piece_between(cut_after(block.first), cut_after(block.end), block_items + 1);
    const int count = pack_set(job, piece, packed.items);

    if (!turns.wait(block.index)) return;
    const int64 first = all;
    all += count;
    turns.pass(block.index);

    const int room = job.room_for(first, count);
    for (int index = 0; index < room; ++index) access::write(job.out.items, first + index, packed[index]);
  });
  access::write(exact_output(job.out_count), 0, smaller(all, job.most_results()));
}

}  // namespace lanefold::detail
