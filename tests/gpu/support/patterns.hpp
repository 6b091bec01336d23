// Inputs whose right results have a closed form, so that the GPU can write and check billions of items.
//
// Think of a walk over random terrain. Each step is the difference between two heights, so the running sum
// of the steps is the height reached. Heights hash all 64 bits of the index and the seed: a truncated
// index or a stale result shows.
#pragma once

#include <cuda_runtime.h>
#include <gtest/gtest.h>

#include <cstdint>

#include "gpu/support/cuda_handles.hpp"
#include "gpu/support/route.hpp"

namespace lanefold::test {

// Item i of each pattern.
enum class numbers {
  steps,
  steps_plus_one,
  heights,        // The sum of steps 0 to i.
  count_digests,  // count_digest(i + 1), whatever the seed.
};

enum class intervals {
  units,     // From seed + i to seed + i + 1.
  prefixes,  // From seed to seed + i + 1.
};

template <class Kind>
struct pattern {
  Kind kind;
  std::uint32_t seed;
  std::int64_t first = 0;  // The index of the first item.
};

// Enqueues the writing of `count` items. Items are uint8_t, uint32_t or interval.
template <class Item, class Kind>
void fill(Item* items, std::int64_t count, pattern<Kind> contents, cudaStream_t stream);

// Tallies the items that differ from a pattern, on the device and without waiting.
class checker {
 public:
  checker();

  template <class Item, class Kind>
  void expect(const Item* items, std::int64_t count, pattern<Kind> contents, cudaStream_t stream);

  // Waits for the stream. Fails if any item was wrong, or if the GPU did not see every item it was given.
  [[nodiscard]] testing::AssertionResult all_matched(cudaStream_t stream) const;

  struct tally {
    unsigned long long right;
    unsigned long long wrong;
    unsigned long long a_wrong_index;
    unsigned long long its_count;
  };

 private:
  device_memory<tally> tally_;
  std::uint64_t expected_items_ = 0;
};

}  // namespace lanefold::test
