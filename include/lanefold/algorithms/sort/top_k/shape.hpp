// The shape of a top-k's blocks, slices and teams on a GPU.
#pragma once

#include <lanefold/algorithms/framework/schedule.hpp>
#include <lanefold/algorithms/sort/top_k/job.hpp>

namespace lanefold::detail {

// The least power of two that is no less than `wanted`, within limits that are such powers too.
constexpr int power_of_two_for(int64 wanted, int least, int most) {
  int power = least;
  while (power < wanted && power < most) power *= 2;
  return smaller(power, most);
}

// A block's shape follows from k, and from the usual length of a segment. The figures were chosen on an H200.
class top_k_shape {
 public:
  top_k_shape(int64 k, int64 length, item_facts items, const tuning& device)
      : keys_{items.bytes, items.key_bits > 0}, k_(k), filling_tiles_(device.filling_tiles) {
    // The more room there is beyond k, the lower a guessed bar may be. Only a k that needs it gets so much
    // that a block has a multiprocessor to itself.
    const int most = capacity_within(larger(device.max_tile_bytes, 48 << 10));
    const int usual = smaller(most, capacity_within(65 << 10));
    threads_ = power_of_two_for(larger(2 * k, divide_up<int64>(length, 2 * keys_.thread_items())), warp_lanes,
                                smaller(usual, max_block_threads));
    capacity_ = power_of_two_for(4 * k, 8 * threads_, usual < 2 * k && 2 * k <= most ? most : usual);
  }

  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] int capacity() const { return capacity_; }
  [[nodiscard]] int tile_items() const { return threads_ * keys_.thread_items(); }

  [[nodiscard]] int shared_bytes(int capacity) const {
    return candidate_count_bytes + 2 * capacity * keys_.candidate_bytes();
  }

  // Without room for 2k candidates a bar would gain little, so a slice is then only what a block can hold.
  [[nodiscard]] bool streams() const { return k_ <= capacity_ / 2; }

  // Each slice costs a sort, so there are only enough to fill the GPU. Offsets within one must fit an int.
  [[nodiscard]] int64 slice_items(int64 count) const {
    if (!streams()) return capacity_;
    const int64 wanted =
        clamped<int64>(divide_up(count, filling_blocks()), least_slice_items(), most_slice_items);
    return round_up<int64>(wanted, tile_items());
  }

  // No smaller count has more, nor has a shape for longer segments.
  [[nodiscard]] int64 most_slices(int64 count) const {
    if (!streams()) return divide_up<int64>(count, capacity_);
    return smaller(divide_up(count, least_slice_items()),
                   larger(filling_blocks(), divide_up(count, most_slice_items)));
  }

  // A round merges as many lists as a block has room for.
  [[nodiscard]] int fan_in_bits(int most) const {
    int bits = 1;
    while (bits < most && k_ << (bits + 1) <= capacity_) ++bits;
    return bits;
  }

  // For two buffers of top_k_lists.
  [[nodiscard]] uint64 list_bytes(int64 slices) const {
    const int64 entries = slices > 1 ? 2 * slices * (streams() ? 2 * k_ : capacity_) : 0;
    return static_cast<uint64>(entries) * (round_up(keys_.bytes, 8) + sizeof(int64));
  }

  // The lanes of a team for segments of up to this length, or zero if there are no teams. With twice as many
  // as k, few items pass the bar.
  [[nodiscard]] int team_lanes(int64 length) const {
    if (!keys_.has_scores || k_ > warp_lanes) return 0;
    return power_of_two_for(larger(2 * k_, divide_up<int64>(length, team_lane_items)), 4, warp_lanes);
  }

  [[nodiscard]] int shared_bytes_of_teams(int threads, int lanes) const {
    return lanes == 0 ? 0 : threads / lanes * team_bytes(keys_, static_cast<int>(k_));
  }

 private:
  static constexpr int64 most_slice_items = 1 << 30;

  [[nodiscard]] int capacity_within(int bytes) const {
    int capacity = warp_lanes;
    while (shared_bytes(2 * capacity) <= bytes) capacity *= 2;
    return capacity;
  }

  [[nodiscard]] int64 least_slice_items() const {
    return larger<int64>(16 * k_, larger(capacity_, tile_items()));
  }

  [[nodiscard]] int64 filling_blocks() const {
    const int resident = clamped((200 << 10) / shared_bytes(capacity_), 1, 1024 / threads_);
    return divide_up(filling_tiles_, 2) * resident;
  }

  top_k_keys keys_;
  int64 k_;
  int filling_tiles_;
  int capacity_;
  int threads_;
};

}  // namespace lanefold::detail
