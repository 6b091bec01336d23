// A sample of a piece, from which a block guesses a bar that k items will pass, and not many more.
#pragma once

#include <lanefold/algorithms/sort/top_k/ranking.hpp>

namespace lanefold::detail {

// The piece is cut into strata, and each gives one run of neighbouring items.
class piece_sample {
  static constexpr int loads_in_flight = 8;

 public:
  // A denser sample costs more reads, and a sparser one lets more items pass.
  LANEFOLD_DEVICE piece_sample(int count, int k, int capacity) : count_(count), k_(k) {
    constexpr int most_stride = 128;
    constexpr int items_per_thread = 16;
    const int spare = capacity - k;
    const int wanted =
        smaller(count / (items_per_thread * block_threads()), smaller(capacity / 16, most_stride));
    while (2 * stride_ <= wanted && 128 * stride_ * k <= spare * spare) stride_ *= 2;
    // Most threads must miss the best k, or the threads' best items would say nothing about the k-th.
    while (stride_ * block_threads() < 2 * k) stride_ *= 2;
    // Memory moves 64 bytes at a time, but where few samples count, longer runs would need a wider margin.
    run_bits_ = k >= 32 * stride_ ? 4 : 3;
  }

  // The first threads have a run in a whole stratum. The others take no part.
  [[nodiscard]] LANEFOLD_DEVICE int threads() const {
    return smaller(count_ >> (exponent_of(stride_) + run_bits_) << run_bits_, block_threads());
  }

  // How many threads' best items to expect among the best k, with some standard deviations to spare. A
  // long piece gets one more, since the whole GPU would wait for its second attempt. Each failure makes the
  // margin four times as wide.
  [[nodiscard]] LANEFOLD_DEVICE int rank_of_bar(int failures) const {
    const int threads = block_threads();
    const int hits = ((k_ - 1) >> exponent_of(stride_)) + 1;
    const int mean = divide_up(2 * threads * hits, 2 * threads + hits);  // Some hits share a thread.
    int deviation = 1;
    while (deviation * deviation * threads < mean * (threads - mean)) ++deviation;
    const int margin = (count_ > 1 << 18 ? 4 : 3) * deviation + 3;
    const int among_sorted_items = hits + (1 << run_bits_) + 1;  // There a run is either all hits or none.
    return larger(mean + (margin << 2 * failures), among_sorted_items);
  }

  template <class Job>
  [[nodiscard]] LANEFOLD_DEVICE auto best_of_thread(const Job& job, int64 origin) const {
    using Ranking = ranking_of<Job>;
    using entry = typename Ranking::entry;
    constexpr int rows = smaller(Job::keys().thread_items(), int{loads_in_flight});
    const Ranking ranks{job.order};
    const int strata_per_row = block_threads() >> run_bits_;
    entry best = entry::none();
    LANEFOLD_KEEP_ROLLED
    for (int stratum = thread_index() >> run_bits_; offset_in(stratum) < count_;
         stratum += rows * strata_per_row) {
      packet_rows<1, rows> places{origin, {}, false};
      LANEFOLD_UNROLL
      for (int row = 0; row < rows; ++row) {
        const int offset = offset_in(stratum + row * strata_per_row);
        places.offsets[row] = offset < count_ ? offset : places.offsets[0];
      }
      const auto keys = access::load(job.in, places);
      LANEFOLD_UNROLL
      for (int row = 0; row < rows; ++row) {
        const entry item{static_cast<uint32>(places.offsets[row]), Ranking::score_of(keys[row][0])};
        best = either(ranks.is_better(item, best), item, best);
      }
    }
    return best;
  }

 private:
  [[nodiscard]] LANEFOLD_DEVICE int offset_in(int stratum) const {
    const int run = place_in_stratum(static_cast<uint32>(stratum), static_cast<uint32>(stride_));
    return ((stratum * stride_ + run) << run_bits_) + (thread_index() & ((1 << run_bits_) - 1));
  }

  int count_;
  int k_;
  int run_bits_;
  int stride_ = 8;  // The sample has one in this many items.
};

}  // namespace lanefold::detail
