// Inputs, outputs and checks for one call of each of a route's everyday jobs.
#pragma once

#include <cstdint>

#include "gpu/support/cuda_handles.hpp"
#include "gpu/support/patterns.hpp"
#include "gpu/support/route.hpp"

namespace lanefold::test {

// Items between the start of an allocation and the start of an array.
struct offsets {
  int in = 0;
  int out = 0;
};

// Only the constructor, the destructor and `was_right` wait for the GPU.
class workload {
 public:
  explicit workload(std::int64_t count, offsets skipped = {})
      : count_(count), words_(count, skipped), intervals_(count, skipped), plus_ones_(count, skipped.out) {}

  // Each seed gives other results, so those of an earlier run do not pass for new ones.
  void write_inputs(std::uint32_t seed, cudaStream_t stream) {
    fill(words_.in.first, count_, pattern{numbers::steps, seed}, stream);
    fill(intervals_.in.first, count_, pattern{intervals::units, seed}, stream);
  }

  void compute(const route& jobs, call how) {
    jobs.running_sum(words_.in.first, words_.scanned.first, count_, how);
    jobs.sum(words_.in.first, words_.reduced.first, count_, how);
    jobs.add_one(words_.in.first, plus_ones_.first, count_, how);
    jobs.running_join(intervals_.in.first, intervals_.scanned.first, count_, how);
    jobs.join(intervals_.in.first, intervals_.reduced.first, count_, how);
  }

  void check_outputs(std::uint32_t seed, cudaStream_t stream) {
    const std::int64_t last = count_ - 1;
    results_.expect(words_.scanned.first, count_, pattern{numbers::heights, seed}, stream);
    results_.expect(words_.reduced.first, 1, pattern{numbers::heights, seed, last}, stream);
    results_.expect(plus_ones_.first, count_, pattern{numbers::steps_plus_one, seed}, stream);
    results_.expect(intervals_.scanned.first, count_, pattern{intervals::prefixes, seed}, stream);
    results_.expect(intervals_.reduced.first, 1, pattern{intervals::prefixes, seed, last}, stream);
  }

  void run(const route& jobs, std::uint32_t seed, call how) {
    write_inputs(seed, how.stream);
    compute(jobs, how);
    check_outputs(seed, how.stream);
  }

  // In every check so far.
  [[nodiscard]] testing::AssertionResult was_right(cudaStream_t stream) const {
    return results_.all_matched(stream);
  }

 private:
  template <class Item>
  struct array {
    array(std::int64_t count, int offset)
        : memory(allocate_on_device<Item>(offset + count)), first(memory.get() + offset) {}

    device_memory<Item> memory;
    Item* first;
  };

  template <class Item>
  struct fold_arrays {
    fold_arrays(std::int64_t count, offsets skipped)
        : in(count, skipped.in), scanned(count, skipped.out), reduced(1, skipped.out) {}

    array<Item> in;
    array<Item> scanned;
    array<Item> reduced;
  };

  std::int64_t count_;
  fold_arrays<std::uint32_t> words_;
  fold_arrays<interval> intervals_;
  array<std::uint32_t> plus_ones_;
  checker results_;
};

}  // namespace lanefold::test
