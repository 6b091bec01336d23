// The search for repeated indices on the GPU. Each of its three ways is tried only if the one before it fails
// to rule repeats out: the order of the indices, a bitmap of their places, and a table of claims.
#pragma once

#include <lanefold/algorithms/map/scatter/memory.hpp>
#include <lanefold/collectives/warp_tile.hpp>

namespace lanefold::detail {

struct kernel_atomics {
  // A stale word from the L1 cache does no harm, since an exchange then fails and gives the true one.
  static LANEFOLD_DEVICE uint64 load(const uint64* slot) { return *slot; }

  static LANEFOLD_DEVICE uint64 exchange_if(uint64* slot, uint64 expected, uint64 word) {
    return atomic_exchange_if(slot, expected, word);
  }
};

template <class Out>
class repeat_search {
 public:
  LANEFOLD_DEVICE repeat_search(const Out& out, int route, const tiling& tiles)
      : out_(out), route_(route), tiles_(tiles), memory_(reinterpret_cast<scatter_memory*>(tiles.records)) {}

  // These are the first two steps. Until the indices are seen not to rise, the second also calls
  // `write_early`.
  template <class Write>
  LANEFOLD_DEVICE void watch_order(const Write& write_early) const {
    if (step_of_scatter(tiles_) == scatter_step::reset) {
      if (thread_index() == 0) *memory_ = {};
    } else if (!warp_uniform(memory_->is_disordered)) {
      write_early();
      if (!rises_in(tile_of_warp(tiles_, 1))) memory_->is_disordered = true;
    }
  }

  // ---- In the last step

  [[nodiscard]] LANEFOLD_DEVICE bool may_be_disordered() const {
    return is_alone() || memory_->is_disordered;
  }

  // Marks each place in a bitmap, which lies where the table will. Places beyond it wrap around.
  [[nodiscard]] LANEFOLD_DEVICE bool may_repeat() const {
    if (is_alone()) return true;
    if (!may_be_disordered()) return false;
    run_in_stages(&memory_->marking, 2, tasks(), [&](int64 stage, int64 task) {
      if (stage == 0) {
        clear(task);
      } else if (!memory_->has_collision && !marks_only_new_places(task)) {
        memory_->has_collision = true;
      }
    });
    return memory_->has_collision;
  }

  // Takes as many positions at a time as the table holds, and goes through them once for each pass. It calls
  // visit(pass, table, position), and no pass begins before the one before it has ended.
  template <class Visitor>
  LANEFOLD_DEVICE void make_passes(int passes, const Visitor& visit) const {
    const int64 stages = 1 + passes * divide_up(tiles_.item_count, table_positions());
    const int64 slot_count = claim_slots_for(table_positions());
    stage_counters* const counters = is_alone() ? nullptr : &memory_->claiming;
    run_in_stages(counters, stages, tasks(), [&](int64 stage, int64 task) {
      if (stage == 0) return clear(task);
      const int64 first = (stage - 1) / passes * table_positions();
      const auto pass = static_cast<int>((stage - 1) % passes);
      const claims<kernel_atomics, Out> table(out_, route_, slots(), slot_count, first);
      // The last positions go first, so that most others give way with no atomic operation.
      const int64 begin = first + (tasks() - 1 - task) * task_positions();
      const int64 end = smaller(begin + task_positions(), tiles_.item_count);
      LANEFOLD_KEEP_ROLLED
      for (int64 position = end - 1 - thread_index(); position >= begin; position -= block_threads()) {
        visit(pass, table, position);
      }
    });
  }

 private:
  static LANEFOLD_DEVICE int64 task_positions() { return int64{block_threads()} * claims_per_thread; }

  [[nodiscard]] LANEFOLD_DEVICE bool is_alone() const {
    return step_of_scatter(tiles_) == scatter_step::alone;
  }
  [[nodiscard]] LANEFOLD_DEVICE int64 tasks() const { return tiles_.chunks; }
  [[nodiscard]] LANEFOLD_DEVICE int64 table_positions() const { return tasks() * task_positions(); }

  [[nodiscard]] LANEFOLD_DEVICE uint64* slots() const {
    return is_alone() ? reinterpret_cast<uint64*>(shared_memory()) : memory_->slots();
  }

  LANEFOLD_DEVICE void clear(int64 task) const {
    const int64 slot_count = claim_slots_for(table_positions());
    const int64 step = tasks() * block_threads();
    for (int64 slot = task * block_threads() + thread_index(); slot < slot_count; slot += step) {
      slots()[slot] = 0;
    }
  }

  [[nodiscard]] LANEFOLD_DEVICE bool rises_in(const warp_tile& warp_items) const {
    constexpr int rows = 4;
    bool rises = true;
    LANEFOLD_KEEP_ROLLED
    for (int start = lane_index(); start < warp_items.count; start += rows * warp_lanes) {
      LANEFOLD_UNROLL
      for (int row = 0; row < rows; ++row) {
        // A row past the end looks at the last item again, which keeps branches out from between the loads.
        const int offset = smaller(start + row * warp_lanes, warp_items.count - 1);
        rises &= rises_at(out_, route_, warp_items.first + offset);
      }
    }
    return rises;
  }

  // Neighbouring places get neighbouring words of the bitmap, since atomics on one word would queue.
  static LANEFOLD_DEVICE uint32 word_of(destination to) {
    const auto place = static_cast<uint32>(to.place);
    return place >> 10 << 5 | (place & 31);
  }

  static LANEFOLD_DEVICE uint32 bit_of(destination to) { return 1U << (to.place >> 5 & 31); }

  [[nodiscard]] LANEFOLD_DEVICE bool marks_only_new_places(int64 task) const {
    constexpr int rows = 8;
    auto* const words = reinterpret_cast<uint32*>(memory_->slots());
    const auto last_word = static_cast<uint32>(2 * claim_slots_for(table_positions()) - 1);
    const int span = rows * block_threads();
    for (int64 first = task * span; first < tiles_.item_count; first += tasks() * span) {
      const auto count = static_cast<int>(smaller<int64>(tiles_.item_count - first, span));
      const auto offset_of = [](int row) { return thread_index() + row * block_threads(); };
      const auto places = make_packet<destination, rows>([&](int row) {
        return access::destination_of(out_, route_, first + smaller(offset_of(row), count - 1));
      });
      // The words are looked at only afterwards, so that no atomic waits for the one before it.
      const auto before = make_packet<uint32, rows>([&](int row) {
        const bool marks = places[row].is_written && offset_of(row) < count;
        return marks ? atomic_or(words + (word_of(places[row]) & last_word), bit_of(places[row])) : 0;
      });
      uint32 met = 0;
      LANEFOLD_UNROLL
      for (int row = 0; row < rows; ++row) met |= before[row] & bit_of(places[row]);
      if (met != 0) return false;
    }
    return true;
  }

  const Out& out_;
  int route_;
  const tiling& tiles_;
  scatter_memory* memory_;  // A block that is alone has none.
};

}  // namespace lanefold::detail
