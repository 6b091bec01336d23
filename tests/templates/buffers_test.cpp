// Where items and scratch lie: offsets, aliasing, and results that depend on neither.
#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "support/checks.hpp"
#include "support/counts.hpp"
#include "support/items.hpp"

namespace lanefold::test {
namespace {

std::vector<float> random_floats(std::int64_t count) {
  return tabulate(count,
                  [](std::int64_t index) { return static_cast<float>(scramble(index) % 2001) / 999 - 1; });
}

// The bytes of a scan followed by a reduce.
template <class In>
std::vector<std::byte> bits_of_sums(In in, std::int64_t count, int out_offset) {
  const auto out = buffer<float>::unwritten(count + 1, out_offset);
  lanefold::inclusive_scan(backend(), in, out.data(), count);
  lanefold::reduce(backend(), in, out.data() + count, count);
  return out.read_bytes();
}

void expect_identical_runs(std::int64_t count, int runs) {
  const std::vector<float> items = random_floats(count);
  const std::vector<std::byte> first_run = bits_of_sums(buffer(items).data(), count, 0);
  for (int run = 1; run < runs; ++run) {
    ASSERT_TRUE(bits_of_sums(buffer(items, run % 7).data(), count, run % 5) == first_run) << "run " << run;
  }
}

using Offsets = backend_test;

TEST_F(Offsets, AScanWritesOnlyItsOwnItems) {
  for (int in_offset = 0; in_offset < 16; ++in_offset) {
    for (int out_offset = 0; out_offset < 16; ++out_offset) {
      const buffer<int> in({3, 4}, in_offset);
      const buffer<std::int64_t> out({-1, -1, -1, -1}, out_offset);
      lanefold::inclusive_scan(backend(), in.data(), out.data() + 1, 2);
      ASSERT_TRUE(holds(out, {-1, 3, 7, -1})) << "offsets " << in_offset << ", " << out_offset;
    }
  }
}

TEST_F(Offsets, BytesAtEveryPairOfOffsets) {
  const std::vector items = random_integers<std::int8_t>(scan_tile(1) + 600);
  const std::vector sums = serial_scan(items, plus{});
  for (int in_offset = 0; in_offset < 16; ++in_offset) {
    for (int out_offset = 0; out_offset < 16; ++out_offset) {
      expect_folds(items, plus{}, sums, in_offset, out_offset);
      const buffer in(items, in_offset);
      const auto copy = buffer<std::int8_t>::unwritten(in.size(), out_offset);
      lanefold::transform(backend(), in.data(), copy.data(), in.size(), identity{});
      ASSERT_TRUE(holds(copy, items)) << "offsets " << in_offset << ", " << out_offset;
    }
  }
}

using InPlace = backend_test;

TEST_F(InPlace, ExclusiveScan) {
  const buffer<int> few{4, 1, 3};
  lanefold::exclusive_scan(backend(), few.data(), few.data(), 3, plus{}, 0);
  EXPECT_TRUE(holds(few, {0, 4, 5}));

  for (const std::int64_t count : deep_border_counts(sizeof(int))) {
    const buffer ones(std::vector(count, 1), 1);
    lanefold::exclusive_scan(backend(), ones.data(), ones.data(), count, plus{}, 0);
    EXPECT_TRUE(holds(ones, tabulate(count, [](std::int64_t index) { return static_cast<int>(index); })));
  }
}

using Scratch = backend_test;

TEST_F(Scratch, MayBeMisalignedAndExactlyTheSizeAskedFor) {
  const std::vector items = random_integers<int>(many_tiles(sizeof(int)));
  const std::vector sums = serial_scan(items, plus{});
  const buffer in(items);
  const std::size_t scan_bytes = scan_scratch_bytes(in.data(), in.data(), in.size());
  const std::size_t reduce_bytes = reduce_scratch_bytes(in.data(), in.data(), in.size());
  for (int offset = 1; offset < 32; offset += 2) {
    const auto out = buffer<int>::unwritten(in.size());
    const auto sum = buffer<int>::unwritten(1);
    const auto for_scan = buffer<std::byte>::unwritten(static_cast<std::int64_t>(scan_bytes), offset);
    const auto for_reduce = buffer<std::byte>::unwritten(static_cast<std::int64_t>(reduce_bytes), offset);
    lanefold::inclusive_scan(backend(), in.data(), out.data(), in.size(), plus{}, no_init,
                             scratch(for_scan.data(), scan_bytes));
    lanefold::reduce(backend(), in.data(), sum.data(), in.size(), plus{}, no_init,
                     scratch(for_reduce.data(), reduce_bytes));
    EXPECT_TRUE(holds(out, sums));
    EXPECT_TRUE(holds(sum, {sums.back()}));
    // Looking at a buffer also checks its guards.
    EXPECT_EQ(for_scan.is_unwritten(), scan_bytes == 0);
    EXPECT_EQ(for_reduce.is_unwritten(), reduce_bytes == 0);
  }
}

TEST_F(Scratch, ServesOneCallAfterAnother) {
  int* const any = nullptr;
  const std::size_t bytes = scan_scratch_bytes(any, any, many_tiles(sizeof(int)));
  const auto memory = buffer<std::byte>::unwritten(static_cast<std::int64_t>(bytes));
  for (const std::int64_t count : border_counts(sizeof(int))) {
    const std::vector items = random_integers<int>(count, count);
    const buffer in(items);
    lanefold::inclusive_scan(backend(), in.data(), in.data(), count, plus{}, no_init,
                             scratch(memory.data(), bytes));
    EXPECT_TRUE(holds(in, serial_scan(items, plus{})));
  }
}

TEST_F(Scratch, TheSizeForACountIsEnoughForEverySmallerOne) {
  int* const any = nullptr;
  std::size_t scan_bytes = 0;
  std::size_t reduce_bytes = 0;
  for (std::int64_t count = 1; count < 1'000'000'000; count += count / 50 + 1) {
    const std::size_t scan_before = std::exchange(scan_bytes, scan_scratch_bytes(any, any, count));
    const std::size_t reduce_before = std::exchange(reduce_bytes, reduce_scratch_bytes(any, any, count));
    ASSERT_GE(scan_bytes, scan_before) << count << " items";
    ASSERT_GE(reduce_bytes, reduce_before) << count << " items";
  }
}

using Reproducible = backend_test;

TEST_F(Reproducible, RunsGiveTheSameBitsWhereverTheBuffersLie) {
  expect_identical_runs(many_tiles(sizeof(float)) + 2, 20);
}

TEST_F(Reproducible, IteratorsOverTheSameValuesGiveTheSameBits) {
  const std::vector<float> items = random_floats(many_tiles(sizeof(float)));
  const buffer forwards(items);
  const buffer backwards(reversed(items));
  EXPECT_TRUE(bits_of_sums(strided_iterator(backwards.end() - 1, -1), forwards.size(), 0) ==
              bits_of_sums(forwards.data(), forwards.size(), 0));
}

using LongReproducible = backend_test;

TEST_F(LongReproducible, AHundredRunsOverAMillionFloats) { expect_identical_runs((1 << 20) + 3, 100); }

}  // namespace
}  // namespace lanefold::test
