// A histogram on CPU threads. Each block tallies on its stack, and adds that to the shared counters.
#pragma once

#include <lanefold/algorithms/framework/exact_output.hpp>
#include <lanefold/algorithms/framework/host_buffer.hpp>
#include <lanefold/algorithms/framework/host_call.hpp>
#include <lanefold/algorithms/histogram/job.hpp>

namespace lanefold::detail {

class shared_counters {
 public:
  explicit shared_counters(int64 count) : counters_(count) {
    for (int64 bin = 0; bin < count; ++bin) counters_.data()[bin] = 0;
  }

  void add(int bin, int64 amount) {
    if (bin != no_bin) __atomic_fetch_add(counters_.data() + bin, amount, __ATOMIC_RELAXED);
  }

  [[nodiscard]] int64 operator[](int64 bin) const { return counters_.data()[bin]; }

 private:
  host_buffer<int64> counters_;
};

template <class Bins, class In, class Out>
void run_on_host(const histogram_job<Bins, In, Out>& job, const host_call& call) {
  using sample_type = value_of<In>;
  const auto binning = binning_of<on_host, sample_type>(job.bins);
  const int slots = slot_count(sizeof(sample_type), job.bins.count);
  shared_counters counters(job.bins.count);

  const auto count_directly = [&](const host_block& block) {
    for (int64 index = block.first; index < block.end; ++index)
      counters.add(binning(access::read(job.in, index)), 1);
  };
  const auto tally = [&](const host_block& block) {
    uint32 tallies[max_tallies];
    for (int slot = 0; slot < slots; ++slot) tallies[slot] = 0;
    for (int64 index = block.first; index < block.end; ++index) {
      if (const int slot = slot_of(binning, access::read(job.in, index)); slot != no_bin) ++tallies[slot];
    }
    for (int slot = 0; slot < slots; ++slot) {
      if (tallies[slot] > 0) counters.add(bin_of_slot<sample_type>(binning, slot), tallies[slot]);
    }
  };
  const int64 block_items =
      larger(host_block_items(sizeof(sample_type)), int64{32} * smaller(slots, max_tallies));
  for_each_block(call, block_items, block_order::any, [&](const host_block& block, turnstile&) {
    slots <= max_tallies ? tally(block) : count_directly(block);
  });
  for (int64 bin = 0; bin < job.bins.count; ++bin) access::write(exact_output(job.out), bin, counters[bin]);
}

}  // namespace lanefold::detail
