// Scans and reduces by each kind of segments.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "support/checks.hpp"
#include "support/foreign_iterator.hpp"
#include "support/segmentations.hpp"

namespace lanefold::test {
namespace {

using Segments = backend_test;

// The maps do not commute, and none hides another, so any operand that is out of place shows.
template <class Cuts>
void expect_segments(const Cuts& cuts, const segment_list& segments, std::int64_t count,
                     bool can_scan = true) {
  const std::vector<affine> maps = random_maps(count, run_seed());
  const affine init{3, 5};
  const buffer in(maps, static_cast<int>(count % 3));
  const segment_results<affine> with_init = serial_segments(maps, segments, compose{}, &init);

  const auto folds = buffer<affine>::unwritten(static_cast<std::int64_t>(segments.size()), 1);
  with_exact_scratch([&](auto where, scratch memory) {
    lanefold::segmented_reduce(where, in.data(), cuts, folds.data(), count, compose{}, init, memory);
  });
  EXPECT_TRUE(holds(folds, with_init.folds));
  if (!can_scan) return;

  const auto exclusive = buffer<affine>::unwritten(count, static_cast<int>(count % 2));
  with_exact_scratch([&](auto where, scratch memory) {
    lanefold::segmented_exclusive_scan(where, in.data(), cuts, exclusive.data(), count, compose{}, init,
                                       memory);
  });
  EXPECT_TRUE(holds(exclusive, with_init.exclusive));

  // In place and with no init. Items in no segment stay as they are.
  std::vector<affine> inclusive = serial_segments<affine>(maps, segments, compose{}, nullptr).inclusive;
  const auto untouched = unwritten_item<affine>();
  std::ranges::transform(inclusive, maps, inclusive.begin(),
                         [&](affine result, affine item) { return result == untouched ? item : result; });
  lanefold::segmented_inclusive_scan(backend(), in.data(), cuts, in.data(), count, compose{});
  EXPECT_TRUE(holds(in, inclusive));
}

std::int64_t segment_count_of(const offset_list& offsets) {
  return static_cast<std::int64_t>(offsets.size()) - 1;
}

TEST_F(Segments, EmptyOnesSumToZero) {
  const buffer<int> in{2, 1, 5, 5};
  const buffer<int> offsets{0, 2, 2, 4};
  const auto prefixes = buffer<int>::unwritten(4);
  const auto sums = buffer<int>::unwritten(3);
  lanefold::segmented_inclusive_scan(backend(), in.data(), offset_segments(offsets.data(), 3),
                                     prefixes.data(), 4);
  lanefold::segmented_reduce(backend(), in.data(), offset_segments(offsets.data(), 3), sums.data(), 4);
  EXPECT_TRUE(holds(prefixes, {2, 3, 5, 10}));
  EXPECT_TRUE(holds(sums, {3, 0, 10}));

  const auto by_ranges = buffer<int>::unwritten(3);
  lanefold::segmented_reduce(backend(), in.data(), range_segments(offsets.data(), offsets.data() + 1, 3),
                             by_ranges.data(), 4);
  EXPECT_TRUE(holds(by_ranges, {3, 0, 10}));
}

TEST_F(Segments, ByOffsets) {
  for (const auto& [name, offsets, count] : hard_segmentations(sizeof(affine))) {
    SCOPED_TRACE(name);
    const buffer borders(offsets);
    expect_segments(offset_segments(borders.data(), segment_count_of(offsets)), segments_between(offsets),
                    count);
  }
}

TEST_F(Segments, ByRangesInAnyOrderWithGaps) {
  for (const auto& [name, offsets, count] : hard_segmentations(sizeof(affine))) {
    SCOPED_TRACE(name);
    offset_list begins;
    offset_list ends;
    segment_list segments;
    for (std::size_t next = offsets.size() - 1; next > 0; --next) {
      if (next % 7 == 3) continue;
      begins.push_back(offsets[next - 1]);
      ends.push_back(offsets[next]);
      segments.push_back(indices_between(begins.back(), ends.back()));
    }
    const buffer firsts(begins);
    const buffer lasts(ends);
    expect_segments(range_segments(firsts.data(), lasts.data(), firsts.size()), segments, count);
  }
}

TEST_F(Segments, AReduceAllowsOverlappingRanges) {
  const std::int64_t count = many_tiles(sizeof(affine));
  const buffer<std::int64_t> begins{0, 5, 0, count - 40, 7};
  const buffer<std::int64_t> ends{count, count - 1, 33, count, 7};
  const segment_list segments{indices_between(0, count),
                              indices_between(5, count - 1),
                              indices_between(0, 33),
                              indices_between(count - 40, count),
                              {}};
  expect_segments(range_segments(begins.data(), ends.data(), 5), segments, count, false);
}

TEST_F(Segments, ByAFixedLength) {
  const std::int64_t tile = segmented_tile(sizeof(affine));
  for (const std::int64_t length :
       {std::int64_t{1}, std::int64_t{3}, std::int64_t{16}, tile - 1, tile, 2 * tile + 1}) {
    for (const std::int64_t count : {std::int64_t{0}, length, 3 * tile, 3 * tile + 2}) {
      SCOPED_TRACE(testing::Message() << count << " items in segments of " << length);
      expect_segments(fixed_segments(length), segments_between(even_offsets(count, length)), count);
    }
  }
  const std::int64_t many = many_tiles(sizeof(affine));
  expect_segments(fixed_segments(std::numeric_limits<std::int64_t>::max()), {indices_between(0, many)}, many);
}

#if defined(LANEFOLD_TEST_SIMULATOR)
// The number of chunks decides how many lanes seek each of their borders.
TEST_F(Segments, AWarpReducesAnyNumberOfChunks) {
  const detail::tuning device = detail::kernel_backend<tested_backend>::device_tuning(backend());
  if (device.filling_tiles > 1) GTEST_SKIP() << "a GPU's tiles have chunks only among millions of items";
  const detail::scheduler algorithm = detail::offset_scheduler(sizeof(affine), true);
  const std::int64_t tile = segmented_tile(sizeof(affine));
  std::int64_t count = 5;
  for (int chunks = 2; chunks <= device.segment_chunks; ++chunks) {
    while (algorithm.plan({count, count}, algorithm.items, device).tiles.chunks < chunks) count += tile;
    SCOPED_TRACE(testing::Message() << count << " items in " << chunks << " chunks");
    offset_list offsets = offsets_up_to(count, [&](std::uint64_t segment) {
      const std::uint64_t bits = scramble(scramble(run_seed() + chunks) + segment);
      return bits % (4 * tile) >> scramble(bits) % 14;
    });
    offsets.insert(offsets.begin() + std::ssize(offsets) / 2, 10 * tile, offsets[offsets.size() / 2]);
    const buffer borders(offsets);
    expect_segments(offset_segments(borders.data(), segment_count_of(offsets)), segments_between(offsets),
                    count, false);
    for (const std::int64_t length : {std::int64_t{7}, tile / 2, 3 * tile + 1})
      expect_segments(fixed_segments(length), segments_between(even_offsets(count, length)), count, false);
  }

  // Long segments get fewer chunks, in most of which none ends.
  const offset_list offsets = even_offsets(count, 2 * tile + 1);
  const std::int64_t segments = segment_count_of(offsets);
  EXPECT_EQ(algorithm.plan({count, segments}, algorithm.items, device).tiles.chunks, 3);
  const buffer borders(offsets);
  expect_segments(offset_segments(borders.data(), segments), segments_between(offsets), count, false);
}
#endif

TEST_F(Segments, DownColumns) {
  struct shape {
    std::int64_t matrices, length, width;
  };
  const std::int64_t tall = many_tiles(sizeof(affine));
  const std::vector<shape> shapes = {{0, 4, 4},   {1, 1, 1},    {1, 1, 300},  {700, 3, 2},
                                     {1, 31, 5},  {2, 32, 33},  {3, 67, 7},   {1, 70, 600},
                                     {2, 37, 16}, {1, 200, 17}, {1, tall, 1}, {2, tall / 3, 3}};
  for (const auto [matrices, length, width] : shapes) {
    SCOPED_TRACE(testing::Message() << matrices << " matrices of " << length << " by " << width);
    segment_list segments;
    for (std::int64_t first = 0; first < matrices * length * width; first += length * width) {
      for (std::int64_t column = 0; column < width; ++column)
        segments.push_back(indices_between(first + column, first + length * width, width));
    }
    expect_segments(column_segments(length, width), segments, matrices * length * width);
  }
}

// Only neighbours of one segment join, so the op sees nothing else, not even for a result that is dropped.
TEST_F(Segments, TheOperatorStaysInsideASegment) {
  for (const auto& [name, given, count] : hard_segmentations(sizeof(interval))) {
    SCOPED_TRACE(name);
    offset_list offsets = given;  // With no init, an empty segment would have no result.
    offsets.erase(std::unique(offsets.begin(), offsets.end()), offsets.end());
    const segment_list segments = segments_between(offsets);
    std::vector<interval> items(static_cast<std::size_t>(count), interval{0, 0});
    int next = 0;
    for (const auto& segment : segments) {
      for (const std::int64_t index : segment) {
        items[static_cast<std::size_t>(index)] = {next, next + 1};
        ++next;
      }
      ++next;
    }
    int is_oracle_wrong = 0;
    const auto expected = serial_segments<interval>(items, segments, join{&is_oracle_wrong}, nullptr).folds;

    const buffer in(items);
    const buffer borders(offsets);
    const buffer<int> was_misused{0};
    const auto expect_folds_by = [&](const auto& cuts) {
      const auto folds = buffer<interval>::unwritten(std::ssize(expected));
      lanefold::segmented_reduce(backend(), in.data(), cuts, folds.data(), in.size(),
                                 join{was_misused.data()});
      EXPECT_TRUE(holds(folds, expected));
      EXPECT_TRUE(holds(was_misused, {0}));
    };
    expect_folds_by(offset_segments(borders.data(), segment_count_of(offsets)));
    expect_folds_by(range_segments(borders.data(), borders.data() + 1, segment_count_of(offsets)));
  }
}

struct times_five {
  LANEFOLD_HOST_DEVICE std::uint16_t operator()(int segment) const {
    return static_cast<std::uint16_t>(5 * segment);
  }
};

TEST_F(Segments, TakeAnyIteratorsAndAFutureInit) {
  constexpr int segment_count = 400;
  const std::vector<std::uint8_t> bytes = random_integers<std::uint8_t>(5 * segment_count);
  const buffer in(bytes);
  const buffer<std::int64_t> init{1000};
  const auto out = buffer<std::int64_t>::unwritten(segment_count);
  const offset_segments cuts(foreign_iterator{transform_iterator(counting_iterator(0), times_five{})},
                             segment_count);
  lanefold::segmented_reduce(backend(), reverse_iterator(in.end()), cuts, reverse_iterator(out.end()),
                             in.size(), plus{}, future(init.data()));
  EXPECT_TRUE(holds(out, tabulate(segment_count, [&](std::int64_t segment) {
                      std::int64_t sum = 1000;
                      for (const std::int64_t index : indices_between(5 * segment, 5 * segment + 5))
                        sum += bytes[static_cast<std::size_t>(index)];
                      return sum;
                    })));
}

TEST_F(Segments, BytesUseWholePackets) {
  for (const auto& [name, offsets, count] : hard_segmentations(1)) {
    if (offsets.size() > 100'000) continue;
    SCOPED_TRACE(name);
    const std::vector<std::uint8_t> bytes = random_integers<std::uint8_t>(count);
    const buffer in(bytes, 5);
    const buffer borders(offsets);
    const auto out = buffer<std::uint8_t>::unwritten(count, 2);
    lanefold::segmented_inclusive_scan(
        backend(), in.data(), offset_segments(borders.data(), segment_count_of(offsets)), out.data(), count);
    EXPECT_TRUE(holds(
        out, serial_segments<std::uint8_t>(bytes, segments_between(offsets), plus{}, nullptr).inclusive));
  }
}

TEST_F(Segments, FloatSumsHaveTheSameBitsWhereverTheyLie) {
  const std::int64_t count = many_tiles(sizeof(float)) / 6 * 6;
  const auto items =
      tabulate(count, [](std::int64_t index) { return static_cast<float>(scramble(index) % 100'000) / 7; });
  const buffer<std::int64_t> offsets{0, 3, count / 2, count};
  const auto expect_same_bits = [&](const auto& cuts) {
    const auto sums_at = [&](int offset) {
      const buffer in(items, offset);
      const auto out = buffer<float>::unwritten(3);
      lanefold::segmented_reduce(backend(), in.data(), cuts, out.data(), count);
      return out.read_bytes();
    };
    const auto first = sums_at(0);
    for (const int offset : {0, 1, 3}) EXPECT_EQ(sums_at(offset), first);
  };
  expect_same_bits(offset_segments(offsets.data(), 3));
  expect_same_bits(range_segments(offsets.data(), offsets.data() + 1, 3));
  expect_same_bits(column_segments(count / 3, 3));
}

// The guards around each buffer show any write outside it, and under AddressSanitizer any read.
TEST_F(Segments, BadSizesAndOverlapsAreRefused) {
  const buffer<affine> items(random_maps(12));
  const buffer<std::int64_t> offsets{0, 6, 12};
  const auto out = buffer<affine>::unwritten(12);
  const auto refuses = [&](const auto& cuts, affine* results, const char* cause) {
    return is_refused(
        [&] {
          lanefold::segmented_reduce(backend(), items.data(), cuts, results, 12, compose{}, affine{1, 0});
        },
        cause);
  };
  EXPECT_TRUE(refuses(offset_segments(offsets.data(), -1), out.data(), "the number of segments is negative"));
  EXPECT_TRUE(refuses(offset_segments<std::int64_t*>(nullptr, 2), out.data(), "offsets is a null pointer"));
  EXPECT_TRUE(refuses(fixed_segments(0), out.data(), "length 0"));
  EXPECT_TRUE(refuses(fixed_segments(-4), out.data(), "length is negative"));
  EXPECT_TRUE(refuses(column_segments(5, 2), out.data(), "no whole number of matrices"));
  EXPECT_TRUE(refuses(column_segments(4, 0), out.data(), "no whole number of matrices"));
  EXPECT_TRUE(refuses(fixed_segments(6), items.data(), "the output overlaps the input"));
  EXPECT_TRUE(refuses(offset_segments(offsets.data(), 2), reinterpret_cast<affine*>(offsets.data()),
                      "the output overlaps the input of offsets"));
  EXPECT_TRUE(out.is_unwritten());
}

}  // namespace
}  // namespace lanefold::test
