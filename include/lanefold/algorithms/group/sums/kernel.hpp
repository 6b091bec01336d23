// Sums by group without a sort. Blocks add shares of the items in shared memory, and the last launch adds up
// each group's shares in their order. Where the groups are too many for one block, each tile is first split
// by bucket.
#pragma once

#include <lanefold/algorithms/group/sums/shares.hpp>
#include <lanefold/algorithms/group/sums/table.hpp>

namespace lanefold::detail {

// Every block takes the same sample. Every thread must call it.
template <class T, class In>
LANEFOLD_DEVICE exponent_windows windows_for([[maybe_unused]] const In& in, [[maybe_unused]] int64 count) {
  constexpr int exponent_of_one = 127;
  if constexpr (is_integer<T>) {
    return exponent_windows(exponent_of_one);
  } else {
    const float item = addend_of<T>(access::load_item(in, count * thread_index() / max_block_threads));
    const int exponent = exponent_windows::exponent_of(item) % exponent_windows::not_finite;
    const block_maximum<uint32> largest(static_cast<uint32>(exponent), shared_memory());
    sync_block();
    const auto sampled = static_cast<int>(largest.after_barrier());
    return exponent_windows(sampled > 0 ? sampled : exponent_of_one);
  }
}

// The steps of one round. on_stray(items) hears of a tile in which this thread met an item in no group.
template <class T, class Numbers, class In>
struct group_adder {
  const Numbers& numbers;
  const In& in;
  sum_scratch<T> scratch;
  int round;

  template <class Listener>
  LANEFOLD_DEVICE void split(const Listener& on_stray) const {
    if (launch_thread_index() == 0) *scratch.share_count() = 0;
    if (block_index() >= scratch.layout.split_tiles()) return;
    if (split_tile(numbers, in, scratch, round, block_index())) on_stray(scratch.items_of(block_index()));
  }

  // If it `notes_members`, it then calls inspect(table, bucket) in each block that had a share.
  template <class Listener, class Inspector>
  LANEFOLD_DEVICE void add(const Listener& on_stray, bool notes_members, const Inspector& inspect) const {
    const sum_layout& layout = scratch.layout;
    const uint32 number = block_index();
    if (number >= (layout.is_split() ? *scratch.share_count() : layout.most_shares())) return;
    sum_table<T> table(layout.share_groups(), windows_for<T>(in, layout.count), notes_members);
    bucket_share share{};
    if (layout.is_split()) {
      share = scratch.shares()[number];
      table.add_up([&](const auto& add) { for_each_in_share(scratch, share, add); }, scratch.sums_of(number));
    } else {
      table.add_up([&](const auto& add) { for_each_unsplit(number, add, on_stray); },
                   scratch.sums_of(number));
    }
    if (notes_members) inspect(table, share.bucket);
  }

  // Calls visit(group, its sum) in one thread of the launch. Every thread must call it.
  template <class Visitor>
  LANEFOLD_DEVICE void for_each_sum(const tiling& tiles, const Visitor& visit) const {
    const int lanes = scratch.layout.is_split() ? 1 : warp_lanes;
    const int writers = scratch.layout.groups_of_round(round) * lanes;
    LANEFOLD_KEEP_ROLLED
    for (auto writer = static_cast<int>(launch_thread_index()); writer < writers;
         writer += static_cast<int>(launch_threads(tiles))) {
      const int group = scratch.layout.is_split() ? writer : writer / warp_lanes;
      const wide_sum<T> sum = sum_of(group);
      if (writer == group * lanes) visit(round * round_groups + group, sum);
    }
  }

 private:
  // Without a split there are few groups and many shares, so a whole warp must call it for one group.
  [[nodiscard]] LANEFOLD_DEVICE wide_sum<T> sum_of(int group) const {
    const bool is_split = scratch.layout.is_split();
    const share_list list =
        is_split ? scratch.share_lists()[group >> bucket_bits] : share_list{0, scratch.layout.most_shares()};
    const uint32 stride = is_split ? 1 : warp_lanes;
    const auto sum_in = [&](uint32 share) {
      return scratch.sums_of(list.first + share)[group % bucket_groups];
    };
    constexpr int in_flight = 8;
    wide_sum<T> sum = 0;
    uint32 share = is_split ? 0 : lane_index();
    LANEFOLD_KEEP_ROLLED
    for (; share + (in_flight - 1) * stride < list.count; share += in_flight * stride) {
      LANEFOLD_UNROLL
      for (int later = 0; later < in_flight; ++later) sum += sum_in(share + later * stride);
    }
    LANEFOLD_KEEP_ROLLED
    for (; share < list.count; share += stride) sum += sum_in(share);
    if (is_split) return sum;
    for (int distance = 1; distance < warp_lanes; distance *= 2) sum += butterfly(sum, distance);
    return sum;
  }

  // The shares take turns with the tiles.
  template <class Visitor, class Listener>
  LANEFOLD_DEVICE void for_each_unsplit(uint32 share, const Visitor& visit, const Listener& on_stray) const {
    const auto size = static_cast<uint32>(scratch.layout.size);
    const uint32 shares = scratch.layout.most_shares();
    LANEFOLD_KEEP_ROLLED
    for (uint32 tile = share; tile < scratch.layout.tiles(); tile += shares) {
      bool has_strays = false;
      for_each_member(numbers, in, scratch.items_of(tile), [&](uint32 number, const value_of<In>& item) {
        if (number < size) visit(number, addend_of<T>(item));
        has_strays |= number >= size;
      });
      if (has_strays) on_stray(scratch.items_of(tile));
    }
  }
};

template <class T, class Groups, class In, class... Parts>
LANEFOLD_DEVICE void run_kernel(const group_sums_job<T, Groups, In, Parts...>& job, const tiling& tiles) {
  wait_for_earlier_kernels();
  const auto numbers = numbers_of<in_kernel>(job.groups);
  const sum_layout layout{tiles.item_count, job.groups.size(), sizeof(addend<T>)};
  const group_adder<T, plain<decltype(numbers)>, In> adder{
      numbers, job.in, {layout, reinterpret_cast<uint8*>(tiles.records)}, tiles.step / steps_of_round};
  const auto on_stray = [&](index_range items) {
    report_stray<in_kernel>(job.groups, items.first, items.end);
  };

  const int step = tiles.step % steps_of_round;
  if (step == split_step) return adder.split(on_stray);
  if (step == share_out_step) return share_out(adder.scratch, block_index());
  if (step == add_step) return adder.add(on_stray, false, [](const auto&, uint32) {});
  adder.for_each_sum(tiles, [&](int64 group, wide_sum<T> sum) {
    check_group(job.groups, group);
    access::store_item(job.out, group, finished_sum<in_kernel, T>(sum, job.init, group));
  });
}

}  // namespace lanefold::detail
