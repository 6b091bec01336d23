// Selects, partitions and uniques.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <vector>

#include "support/checks.hpp"
#include "support/segmentations.hpp"

namespace lanefold::test {
namespace {

using Selection = backend_test;

struct low_byte_below {
  int limit;

  template <class Integer>
  LANEFOLD_HOST_DEVICE bool operator()(Integer item) const {
    return static_cast<std::uint8_t>(item) < limit;
  }
};

template <class T, class Predicate>
std::vector<T> those_with(const std::vector<T>& items, Predicate predicate) {
  std::vector<T> kept;
  std::ranges::copy_if(items, std::back_inserter(kept), predicate);
  return kept;
}

template <class T>
std::int64_t size_of(const std::vector<T>& items) {
  return static_cast<std::int64_t>(items.size());
}

// Each output is just long enough, so that its guards show any write too many.
template <class Integer>
void expect_selects() {
  int offset = 0;
  for (const std::int64_t count : packed_counts(detail::select_scheduler(1, sizeof(Integer), 0))) {
    for (const int limit : {0, 3, 128, 256}) {
      SCOPED_TRACE(testing::Message() << count << " items, below " << limit);
      const std::vector<Integer> items = random_integers<Integer>(count, run_seed());
      const std::vector<Integer> kept = those_with(items, low_byte_below{limit});
      const buffer in(items, ++offset % 5);
      const auto out = buffer<Integer>::unwritten(size_of(kept), offset % 3);
      const auto out_count = buffer<std::int64_t>::unwritten(1);
      lanefold::select(backend(), in.data(), out.data(), out_count.data(), count, low_byte_below{limit});
      ASSERT_TRUE(holds(out, kept));
      ASSERT_TRUE(holds(out_count, {size_of(kept)}));
    }
  }
}

TEST_F(Selection, KeepsWordsInOrder) { expect_selects<std::uint32_t>(); }
TEST_F(Selection, KeepsBytesInOrder) { expect_selects<std::uint8_t>(); }

TEST_F(Selection, WorksInPlace) {
  const std::vector<std::uint32_t> items =
      random_integers<std::uint32_t>(many_packed_tiles(detail::select_scheduler(1, 4, 0)));
  const std::vector<std::uint32_t> kept = those_with(items, low_byte_below{200});
  const buffer in(items);
  const auto out_count = buffer<std::int64_t>::unwritten(1);
  lanefold::select(backend(), in.data(), in.data(), out_count.data(), in.size(), low_byte_below{200});
  std::vector<std::uint32_t> expected = items;
  std::ranges::copy(kept, expected.begin());
  EXPECT_TRUE(holds(in, expected));
}

TEST_F(Selection, TurnsAMaskIntoIndices) {
  const buffer<float> mask{1, 0, 0.5F, -2};
  const auto indices = buffer<int>::unwritten(3);
  const auto out_count = buffer<std::uint8_t>::unwritten(1);
  lanefold::select_flagged(backend(), counting_iterator(0), mask.data(), indices.data(), out_count.data(), 4);
  EXPECT_TRUE(holds(indices, {0, 2, 3}));
  EXPECT_TRUE(holds(out_count, {3}));
}

struct triple {
  std::uint32_t first, second, third;

  friend bool operator==(const triple&, const triple&) = default;
};

TEST_F(Selection, PartitionsStructsByFlags) {
  for (const std::int64_t count : packed_counts(detail::select_scheduler(2, sizeof(triple), 1))) {
    const auto items = tabulate(count, [](std::int64_t index) {
      return triple{static_cast<std::uint32_t>(scramble(index)), static_cast<std::uint32_t>(index), 7};
    });
    const auto is_set = [](const triple& item) { return item.first % 3 == 0; };
    const std::vector<triple> chosen = those_with(items, is_set);
    const std::vector<triple> others = those_with(items, [&](const triple& item) { return !is_set(item); });
    const buffer in(items);
    const buffer flags(
        tabulate(count, [&](std::int64_t index) { return is_set(items[static_cast<std::size_t>(index)]); }),
        1);
    const auto out = buffer<triple>::unwritten(size_of(chosen), 1);
    const auto rest = buffer<triple>::unwritten(size_of(others));
    const auto out_count = buffer<std::int64_t>::unwritten(1);
    lanefold::partition_flagged(backend(), in.data(), flags.data(), out.data(), reverse_iterator(rest.end()),
                                out_count.data(), count);
    ASSERT_TRUE(holds(out, chosen));
    ASSERT_TRUE(holds(rest, reversed(others)));
    ASSERT_TRUE(holds(out_count, {size_of(chosen)}));
  }
}

TEST_F(Selection, TheFirstPredicateThatHoldsPicksThePart) {
  for (const std::int64_t count : packed_counts(detail::select_scheduler(3, sizeof(std::uint16_t), 0))) {
    const std::vector<std::uint16_t> items = random_integers<std::uint16_t>(count);
    const auto low_byte_in = [&](int low, int high) {
      return those_with(items, [=](std::uint16_t item) { return item % 256 >= low && item % 256 < high; });
    };
    const buffer in(items, 3);
    const auto first = buffer<std::uint16_t>::unwritten(size_of(low_byte_in(0, 50)));
    const auto second = buffer<std::uint16_t>::unwritten(size_of(low_byte_in(50, 150)), 1);
    const auto rest = buffer<std::uint16_t>::unwritten(size_of(low_byte_in(150, 256)));
    const auto sizes = buffer<std::int64_t>::unwritten(2);
    lanefold::three_way_partition(backend(), in.data(), first.data(), second.data(), rest.data(),
                                  sizes.data(), count, low_byte_below{50}, low_byte_below{150});
    ASSERT_TRUE(holds(first, low_byte_in(0, 50)));
    ASSERT_TRUE(holds(second, low_byte_in(50, 150)));
    ASSERT_TRUE(holds(rest, low_byte_in(150, 256)));
    ASSERT_TRUE(holds(sizes, {first.size(), second.size()}));
  }
}

// It is not symmetric, so it shows the order of its arguments.
struct is_next {
  LANEFOLD_HOST_DEVICE bool operator()(int left, int right) const { return right == left + 1; }
};

TEST_F(Selection, UniqueKeepsTheFirstOfEachRun) {
  for (const segmentation& shape :
       hard_runs(detail::select_scheduler(1, sizeof(int), sizeof(std::int64_t)))) {
    SCOPED_TRACE(shape.name);
    std::vector<int> keys;
    std::vector<int> first_keys;
    std::vector<std::int64_t> first_indices;
    for (const auto& run : segments_between(shape.offsets)) {
      if (run.empty()) continue;
      first_keys.push_back(-static_cast<int>(first_keys.size()));
      first_indices.push_back(size_of(keys));
      for (const std::int64_t index : run)
        keys.push_back(first_keys.back() + static_cast<int>(index - run.front()));
    }
    const buffer in(keys, 1);
    const auto out_keys = buffer<int>::unwritten(size_of(first_keys));
    const auto out_indices = buffer<std::int64_t>::unwritten(size_of(first_keys));
    const auto out_count = buffer<std::int64_t>::unwritten(1);
    lanefold::unique_by_key(backend(), in.data(), counting_iterator<std::int64_t>(0), out_keys.data(),
                            out_indices.data(), out_count.data(), in.size(), is_next{});
    EXPECT_TRUE(holds(out_keys, first_keys));
    EXPECT_TRUE(holds(out_indices, first_indices));
    EXPECT_TRUE(holds(out_count, {size_of(first_keys)}));

    lanefold::unique(backend(), in.data(), in.data(), out_count.data(), in.size(), is_next{});
    std::ranges::copy(first_keys, keys.begin());
    EXPECT_TRUE(holds(in, keys));
  }
}

TEST_F(Selection, AnEmptyPartMayBeginWhereAnotherDoes) {
  const buffer<std::uint32_t> items{1, 2, 3};
  const auto out = buffer<std::uint32_t>::unwritten(3);
  const auto out_count = buffer<std::int64_t>::unwritten(1);
  lanefold::partition(backend(), items.data(), out.data(), out.data(), out_count.data(), 3,
                      low_byte_below{0});
  EXPECT_TRUE(holds(out, {1, 2, 3}));
  EXPECT_TRUE(holds(out_count, {0}));
}

TEST_F(Selection, OverlapsAreRefused) {
  const buffer<std::uint32_t> items{1, 2, 3, 4};
  const auto out = buffer<std::uint32_t>::unwritten(4);
  const auto out_count = buffer<std::int64_t>::unwritten(1);
  const auto refuses = [&](std::uint32_t* results, std::int64_t* how_many, const char* cause) {
    return is_refused(
        [&] { lanefold::select(backend(), items.data(), results, how_many, 4, low_byte_below{9}); }, cause);
  };
  EXPECT_TRUE(refuses(items.data() + 1, out_count.data(), "without being exactly the same items"));
  EXPECT_TRUE(refuses(out.data(), reinterpret_cast<std::int64_t*>(items.data()),
                      "the output of counts overlaps the input"));
  EXPECT_TRUE(refuses(out.data(), nullptr, "the output of counts is a null pointer"));
  EXPECT_TRUE(out.is_unwritten());
}

}  // namespace
}  // namespace lanefold::test
