// A tile of counts, and for a chunk of its units the item that each belongs to. The items that have units are
// listed, and a bitmap marks where each begins. A unit finds its item by counting bits, with no search.
#pragma once

#include <lanefold/algorithms/merge/expand/job.hpp>
#include <lanefold/collectives/block_words.hpp>

namespace lanefold::detail {

// Over some items: their units, and how many have any.
struct unit_sums {
  int64 units;
  int listed;

  LANEFOLD_DEVICE unit_sums operator+(const unit_sums& other) const {
    return {units + other.units, listed + other.listed};
  }
};

// The last listed item that begins before the chunk, and how many of its units came earlier.
struct chunk_head {
  int64 skipped;
  int rank;
};

struct unit_place {
  int64 item;
  int64 count;
  int64 unit;  // It counts from the item's first.
};

// Every thread must call the constructor and `map_chunk`.
template <class Job>
class expanded_tile {
  using count_type = value_of<decltype(Job::counts)>;
  static constexpr int items_per_thread = counts_per_thread(sizeof(count_type));
  static constexpr int counts_per_access = widest_access / sizeof(count_type);
  static constexpr int words_per_thread = expansion_tile{0, Job::unit_bytes, false, 0}.words_per_thread();
  static constexpr int dense_units = 63;

 public:
  static LANEFOLD_DEVICE expansion_tile shape() {
    return {sizeof(count_type), Job::unit_bytes, !Job::has_size, block_threads()};
  }

  // Stages the counts of the launch's tile, and sums them.
  LANEFOLD_DEVICE expanded_tile(const Job& job, const tiling& tiles)
      : first_item_(int64{tile_index(tiles)} * shape().items()) {
    stage_counts(job.counts, tile_of_warp(tiles));
    marks().store(thread_index() * words_per_thread, zeroed_packet<uint32, words_per_thread>());
    if (thread_index() == 0) marks().set(shape().words(), 0);

    unit_sums mine{};
    count_type lowest = 0;
    for_each_count([&](int /*index*/, count_type count) {
      mine = mine + unit_sums{Job::units_of(usable_count(count)), count > 0 ? 1 : 0};
      lowest = smaller(lowest, count);
    });
    if (lowest != 0) report_negative_counts();
    my_units_ = mine.units;
    scan_threads(mine);
  }

  [[nodiscard]] LANEFOLD_DEVICE int64 units() const { return units_; }
  [[nodiscard]] LANEFOLD_DEVICE uint8* level_sums() const {
    return shared_memory() + shape().level_sums_at();
  }

  // Prepares the look-ups below for the chunk that follows `skipped` of the tile's units. Gives its length.
  LANEFOLD_DEVICE int map_chunk(int64 skipped) const {
    const auto length = static_cast<int>(smaller<int64>(units_ - skipped, shape().chunk_units()));
    const int64 start = before_.units - skipped;
    const bool is_dense = ballot(start < 0 || start + my_units_ > length || my_units_ > dense_units) == 0;
    if (start < length && start + my_units_ > 0) {
      if (is_dense) {
        list_dense_items(static_cast<int>(start));
      } else {
        list_items(start, length);
      }
    }
    sync_block();
    rank_words();
    sync_block();
    return length;
  }

  // The place of the unit's item in the list.
  static LANEFOLD_DEVICE int rank_of(int unit) {
    return ranks().get(unit >> 5) + count_bits(marks().get(unit >> 5) << (31 - (unit & 31)));
  }

  // The same for Length consecutive units.
  template <int Length>
  static LANEFOLD_DEVICE packet<int, Length> ranks_from(int unit) {
    const int rank = rank_of(unit);
    const uint32 later = funnel_shift(marks().get(unit >> 5), marks().get((unit >> 5) + 1), unit & 31) >> 1;
    return make_packet<int, Length>([&](int next) { return rank + count_bits(later & ((1U << next) - 1)); });
  }

  // The listed items of some ranks, as rows to load.
  template <int Length>
  [[nodiscard]] LANEFOLD_DEVICE packet_rows<1, Length> items_of(const packet<int, Length>& wanted) const {
    packet_rows<1, Length> rows{first_item_, {}, false};
    LANEFOLD_UNROLL
    for (int row = 0; row < Length; ++row) rows.offsets[row] = indices().get(wanted[row]);
    return rows;
  }

  // Once the chunk is mapped, only `place_of` needs the counts. Their memory can else hold a T for each rank.
  template <class T>
  static LANEFOLD_DEVICE staged_items<T> in_place_of_counts() {
    static_assert(sizeof(T) <= sizeof(count_type));
    return at<T>(0);
  }

  [[nodiscard]] LANEFOLD_DEVICE unit_place place_of(int unit) const {
    const int rank = rank_of(unit);
    const int index = indices().get(rank);
    const chunk_head earlier = head().get(0);
    return {first_item_ + index, usable_count(counts().get(index)),
            rank == earlier.rank ? earlier.skipped + unit : unit - first_units().get(rank)};
  }

 private:
  template <class T>
  [[nodiscard]] static LANEFOLD_DEVICE staged_items<T> at(int offset) {
    return staged_items<T>(shared_once(shared_memory()) + offset);
  }
  static LANEFOLD_DEVICE staged_items<count_type> counts() { return at<count_type>(0); }
  static LANEFOLD_DEVICE staged_items<uint16> indices() { return at<uint16>(shape().indices_at()); }
  static LANEFOLD_DEVICE staged_items<uint16> first_units() { return at<uint16>(shape().first_units_at()); }
  static LANEFOLD_DEVICE staged_items<uint32> marks() { return at<uint32>(shape().marks_at()); }
  static LANEFOLD_DEVICE staged_items<int16> ranks() { return at<int16>(shape().ranks_at()); }
  static LANEFOLD_DEVICE staged_items<chunk_head> head() { return at<chunk_head>(shape().head_at()); }

  static LANEFOLD_DEVICE int my_first_index() { return thread_index() * items_per_thread; }

  // Counts of zero follow the last item, so that no later loop needs a bound.
  template <class Counts>
  static LANEFOLD_DEVICE void stage_counts(const Counts& given, const warp_tile& warp_items) {
    constexpr int capacity = warp_lanes * items_per_thread;
    const staged_items<count_type> of_warp =
        at<count_type>(warp_index() * capacity * int{sizeof(count_type)});
    LANEFOLD_KEEP_ROLLED
    for (int index = warp_items.count + lane_index(); index < capacity; index += warp_lanes)
      of_warp.set(index, 0);
    stage_tile(given, warp_items, of_warp);
  }

  // Calls visit(its index in the tile, count) for each of this thread's items.
  template <class Visitor>
  static LANEFOLD_DEVICE void for_each_count(const Visitor& visit) {
    LANEFOLD_UNROLL
    for (int first = 0; first < items_per_thread; first += counts_per_access) {
      const auto some = counts().template load<counts_per_access>(my_first_index() + first);
      LANEFOLD_UNROLL
      for (int next = 0; next < counts_per_access; ++next) visit(my_first_index() + first + next, some[next]);
    }
  }

  LANEFOLD_DEVICE void report_negative_counts() const {
    LANEFOLD_KEEP_ROLLED
    for (int index = my_first_index(); index < my_first_index() + items_per_thread; ++index)
      check_not_negative_count(counts().get(index), first_item_ + index);
  }

  // Plain sums take a fraction of the instructions of a scan by an operator.
  LANEFOLD_DEVICE void scan_threads(const unit_sums& mine) {
    const auto add = [](auto left, auto right) { return left + right; };
    const staged_items<unit_sums> of_warps = at<unit_sums>(shape().warp_sums_at());
    const unit_sums through{warp_scan<true>(mine.units, warp_lanes, add),
                            warp_scan<true>(mine.listed, warp_lanes, add)};
    if (lane_index() == warp_lanes - 1) of_warps.set(warp_index(), through);
    sync_block();
    before_ = {through.units - mine.units, through.listed - mine.listed};
    LANEFOLD_UNROLL
    for (int warp = 0; warp < max_block_warps; ++warp) {
      const unit_sums of_warp = warp < block_warps() ? of_warps.get(warp) : unit_sums{};
      if (warp < warp_index()) before_ = before_ + of_warp;
      units_ += of_warp.units;
    }
  }

  static LANEFOLD_DEVICE void list(int rank, int index, [[maybe_unused]] int first_unit) {
    indices().set(rank, static_cast<uint16>(index));
    if constexpr (!Job::has_size) first_units().set(rank, static_cast<uint16>(first_unit));
  }

  static LANEFOLD_DEVICE void mark(int word, uint32 bits) {
    if (bits != 0) atomic_or(reinterpret_cast<uint32*>(marks().address(0)) + word, bits);
  }

  // With small counts, listing is most of the work. A thread whose few units all lie in the chunk gathers
  // their marks in registers, with no branch.
  LANEFOLD_DEVICE void list_dense_items(int start) const {
    int rank = before_.listed;
    if (start == 0) head().set(0, {0, rank - 1});
    uint64 mine = 0;
    int unit = 0;
    for_each_count([&](int index, count_type count) {
      if (count > 0) list(rank, index, start + unit);
      rank += count > 0 ? 1 : 0;
      mine |= uint64{1} << unit;
      unit += static_cast<int>(Job::units_of(usable_count(count)));
    });
    mine &= ~(uint64{1} << unit);  // Items without units have marked where the next begins.

    const auto low = static_cast<uint32>(mine);
    const auto high = static_cast<uint32>(mine >> 32);
    const int shift = start & 31;
    mark(start >> 5, low << shift);
    mark((start >> 5) + 1, static_cast<uint32>(mine >> (32 - shift)));
    mark((start >> 5) + 2, static_cast<uint32>(uint64{high} >> (32 - shift)));
  }

  // Lists this thread's items that have units in the chunk. All its items begin at the chunk's unit `start`.
  LANEFOLD_DEVICE void list_items(int64 start, int length) const {
    int rank = before_.listed;
    int done = my_first_index();
    if (start <= 0) {
      chunk_head earlier{0, rank - 1};
      LANEFOLD_KEEP_ROLLED
      for (; start < 0; ++done) {
        const int64 units = Job::units_of(usable_count(counts().get(done)));
        if (units == 0) continue;
        earlier = {-start, rank};
        indices().set(rank++, static_cast<uint16>(done));
        start += units;
      }
      head().set(0, earlier);
    }

    // From here on 32 bits will do.
    auto unit = static_cast<int>(smaller<int64>(start, length));
    for_each_count([&](int index, count_type count) {
      if (index < done || count <= 0 || unit >= length) return;
      list(rank, index, unit);
      mark(unit >> 5, 1U << (unit & 31));
      const auto units = Job::units_of(usable_count(count));
      unit += static_cast<int>(smaller<decltype(units)>(units, length));
      ++rank;
    });
  }

  // Gives each word of the bitmap the rank of the item that is under way before it.
  static LANEFOLD_DEVICE void rank_words() {
    const int first = thread_index() * words_per_thread;
    const packet<uint32, words_per_thread> words = marks().template load<words_per_thread>(first);
    uint32 mine = 0;
    LANEFOLD_UNROLL
    for (int word = 0; word < words_per_thread; ++word) mine += count_bits(words[word]);
    int rank = head().get(0).rank +
               static_cast<int>(sum_of_earlier_threads(mine, shared_memory() + shape().warp_words_at()));
    LANEFOLD_UNROLL
    for (int word = 0; word < words_per_thread; ++word) {
      ranks().set(first + word, static_cast<int16>(rank));
      rank += count_bits(words[word]);
    }
  }

  int64 first_item_;
  unit_sums before_{};  // Of the threads before this one.
  int64 my_units_ = 0;
  int64 units_ = 0;
};

}  // namespace lanefold::detail
