// Scans, reduces and encodings of runs of equal keys.
#include <gtest/gtest.h>

#include <cstdint>
#include <limits>
#include <vector>

#include "support/checks.hpp"
#include "support/segmentations.hpp"

namespace lanefold::test {
namespace {

using ByKey = backend_test;

struct same_tens {
  LANEFOLD_HOST_DEVICE bool operator()(int left, int right) const { return left / 10 == right / 10; }
};

// Runs are of keys with the same tens. Their last digits differ, and the same tens come again later.
struct keyed_items {
  std::vector<int> keys;
  std::vector<int> first_keys;
  segment_list runs;

  explicit keyed_items(const offset_list& offsets) {
    for (const auto& segment : segments_between(offsets)) {
      if (segment.empty()) continue;
      const auto first = static_cast<std::int64_t>(keys.size());
      for (const std::int64_t index : segment)
        keys.push_back(static_cast<int>(runs.size() % 3 * 10 + scramble(index) % 10));
      first_keys.push_back(keys[static_cast<std::size_t>(first)]);
      runs.push_back(indices_between(first, static_cast<std::int64_t>(keys.size())));
    }
  }
};

TEST_F(ByKey, ScansEachRun) {
  for (const segmentation& shape : hard_segmentations(sizeof(affine))) {
    SCOPED_TRACE(shape.name);
    const keyed_items given(shape.offsets);
    const buffer keys(given.keys, 1);
    const std::int64_t count = keys.size();
    const std::vector<affine> maps = random_maps(count);
    const buffer in(maps);
    const affine init{7, 2};
    const segment_results<affine> expected = serial_segments(maps, given.runs, compose{}, &init);

    const auto prefixes = buffer<affine>::unwritten(count);
    lanefold::exclusive_scan_by_key(backend(), keys.data(), in.data(), prefixes.data(), count, compose{},
                                    init, key_equal(same_tens{}));
    EXPECT_TRUE(holds(prefixes, expected.exclusive));
  }
}

TEST_F(ByKey, ReducesEachRun) {
  for (const segmentation& shape : hard_runs(detail::reduce_by_key_scheduler(sizeof(int), sizeof(affine)))) {
    SCOPED_TRACE(shape.name);
    const keyed_items given(shape.offsets);
    const buffer keys(given.keys, 1);
    const std::int64_t count = keys.size();
    const std::vector<affine> maps = random_maps(count);
    const buffer in(maps);
    const affine init{7, 2};

    // The outputs are just long enough.
    const auto run_count = static_cast<std::int64_t>(given.runs.size());
    const auto out_keys = buffer<int>::unwritten(run_count);
    const auto folds = buffer<affine>::unwritten(run_count);
    const auto out_count = buffer<std::int64_t>::unwritten(1);
    lanefold::reduce_by_key(backend(), keys.data(), in.data(), out_keys.data(), folds.data(),
                            out_count.data(), count, compose{}, init, key_equal(same_tens{}));
    EXPECT_TRUE(holds(out_keys, given.first_keys));
    EXPECT_TRUE(holds(folds, serial_segments(maps, given.runs, compose{}, &init).folds));
    EXPECT_TRUE(holds(out_count, {run_count}));

    lanefold::reduce_by_key(backend(), keys.data(), in.data(), out_keys.data(), folds.data(),
                            out_count.data(), count, compose{}, no_init, key_equal(same_tens{}));
    EXPECT_TRUE(holds(folds, serial_segments<affine>(maps, given.runs, compose{}, nullptr).folds));
  }
}

TEST_F(ByKey, MeasuresEachRun) {
  for (const segmentation& shape : hard_runs(detail::run_length_scheduler(sizeof(int)))) {
    SCOPED_TRACE(shape.name);
    const keyed_items given(shape.offsets);
    const buffer keys(given.keys);
    std::vector<int> expected;
    for (const auto& run : given.runs) expected.push_back(static_cast<int>(run.size()));

    const auto run_count = static_cast<std::int64_t>(expected.size());
    const auto out_keys = buffer<int>::unwritten(run_count);
    const auto lengths = buffer<int>::unwritten(run_count, 1);
    const auto out_count = buffer<std::int64_t>::unwritten(1);
    lanefold::run_length_encode(backend(), keys.data(), out_keys.data(), lengths.data(), out_count.data(),
                                keys.size(), same_tens{});
    EXPECT_TRUE(holds(out_keys, given.first_keys));
    EXPECT_TRUE(holds(lengths, expected));
    EXPECT_TRUE(holds(out_count, {run_count}));
  }
}

TEST_F(ByKey, AScanMayReplaceItsKeys) {
  const keyed_items given(even_offsets(many_tiles(sizeof(int)), 7));
  const buffer keys(given.keys);
  lanefold::inclusive_scan_by_key(backend(), keys.data(), constant_iterator(100), keys.data(), keys.size(),
                                  plus{}, no_init, key_equal(same_tens{}));
  EXPECT_TRUE(holds(
      keys, tabulate(keys.size(), [](std::int64_t index) { return static_cast<int>(index % 7 + 1) * 100; })));
}

TEST_F(ByKey, RunLengthsTellEveryNanApart) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  const buffer<float> in{4, 4, 4, nan, nan, 0.0F, -0.0F, 4};
  const auto lengths = buffer<std::uint8_t>::unwritten(5);
  const auto run_count = buffer<int>::unwritten(1);
  lanefold::run_length_encode(backend(), in.data(), discard_iterator{}, lengths.data(), run_count.data(), 8);
  EXPECT_TRUE(holds(lengths, {3, 1, 1, 2, 1}));
  EXPECT_TRUE(holds(run_count, {5}));
}

TEST_F(ByKey, ZippedKeysAndAFutureCount) {
  const buffer<std::int8_t> rows{1, 1, 1, 2, 2, 2};
  const buffer<double> columns{5, 5, 6, 6, 6, 6};
  const buffer<int> in{1, 2, 4, 8, 16, 32};
  const buffer<int> count{5};
  const auto out_rows = buffer<std::int8_t>::unwritten(3);
  const auto out_columns = buffer<double>::unwritten(3);
  const auto sums = buffer<int>::unwritten(3);
  const auto run_count = buffer<int>::unwritten(1);
  lanefold::reduce_by_key(backend(), zip_iterator(rows.data(), columns.data()), in.data(),
                          zip_iterator(out_rows.data(), out_columns.data()), sums.data(), run_count.data(),
                          future_count(count.data(), 6));
  EXPECT_TRUE(holds(out_rows, {1, 1, 2}));
  EXPECT_TRUE(holds(out_columns, {5, 6, 6}));
  EXPECT_TRUE(holds(sums, {3, 4, 24}));
  EXPECT_TRUE(holds(run_count, {3}));
}

TEST_F(ByKey, AReduceCannotWorkInPlace) {
  const buffer<int> keys{1, 1};
  const buffer<affine> maps(random_maps(2));
  const auto out_count = buffer<std::int64_t>::unwritten(1);
  const auto folds = buffer<affine>::unwritten(2);
  EXPECT_TRUE(is_refused(
      [&] {
        lanefold::reduce_by_key(backend(), keys.data(), maps.data(), keys.data(), folds.data(),
                                out_count.data(), 2, compose{}, affine{1, 0}, key_equal(same_tens{}));
      },
      "the output of keys overlaps the input of keys"));
}

}  // namespace
}  // namespace lanefold::test
