// Repeats and batched copies, with counts of every distribution.
#include <gtest/gtest.h>

#include <cstdint>
#include <limits>
#include <numeric>
#include <vector>

#include "support/bad_data.hpp"
#include "support/checks.hpp"
#include "support/items.hpp"

namespace lanefold::test {
namespace {

using Repeat = backend_test;

// The long counts take several chunks, and the long lists several tiles.
std::vector<std::vector<int>> lists_of_counts() {
  const auto random = [](int length, auto count_of) {
    return tabulate(
        length, [=](std::int64_t index) { return static_cast<int>(count_of(scramble(run_seed() + index))); });
  };
  std::vector<int> lone(9000, 0);
  lone[8000] = 70'001;
  return {{},
          {0},
          {1},
          {0, 3, 0, 0, 1, 2, 0},
          {32'768, 32'768, 1},
          lone,
          std::vector(9000, 1),
          random(9000, [](std::uint64_t bits) { return bits % 4; }),
          random(90, [](std::uint64_t bits) { return 1000 + bits % 2; }),
          random(4000, [](std::uint64_t bits) { return 8000 / (1 + bits % 4000); })};
}

template <class T>
std::vector<T> serial_repeat(const std::vector<T>& items, const std::vector<int>& counts) {
  std::vector<T> results;
  for (std::size_t item = 0; item < items.size(); ++item)
    results.insert(results.end(), counts[item], items[item]);
  return results;
}

TEST_F(Repeat, GivesEachItemAsOftenAsItsCountSays) {
  int offset = 0;
  for (const std::vector<int>& list : lists_of_counts()) {
    const std::vector items = random_integers<int>(std::ssize(list));
    const std::vector expected = serial_repeat(items, list);
    const buffer in(items), counts(list, ++offset % 2);
    const auto out = buffer<int>::unwritten(std::ssize(expected), offset % 4);
    with_exact_scratch([&](auto where, scratch memory) {
      lanefold::repeat(where, in.data(), counts.data(), in.size(), out.data(), out.size(), memory);
    });
    ASSERT_TRUE(holds(out, expected));
  }
}

TEST_F(Repeat, TakesIteratorsAndNarrowItems) {
  const std::vector items =
      tabulate(300, [](std::int64_t index) { return static_cast<std::uint8_t>(index); });
  std::vector<int> list(300);
  std::iota(list.begin(), list.end(), 0);
  const auto out = buffer<std::uint8_t>::unwritten(299 * 150, 5);
  const buffer in(items);
  lanefold::repeat(backend(), in.data(), counting_iterator<std::int64_t>(0), 300, out.data(), out.size());
  EXPECT_TRUE(holds(out, serial_repeat(items, list)));
}

// These do not fit where the counts were staged, so they come straight from memory.
TEST_F(Repeat, TakesItemsThatAreWiderThanTheCounts) {
  const std::vector<int> list = lists_of_counts().back();
  const std::vector items = random_integers<std::int64_t>(std::ssize(list));
  const std::vector expected = serial_repeat(items, list);
  const buffer in(items);
  const buffer counts(list);
  const auto out = buffer<std::int64_t>::unwritten(std::ssize(expected), 1);
  lanefold::repeat(backend(), in.data(), counts.data(), in.size(), out.data(), out.size());
  EXPECT_TRUE(holds(out, expected));
}

TEST_F(Repeat, RefusesBadSizesAndOverlap) {
  const buffer<int> items{1, 1, 1, 1};
  const auto run = [&](int count, int* out, int size) {
    lanefold::repeat(backend(), items.data(), items.data() + 1, count, out, size);
  };
  EXPECT_TRUE(is_refused([&] { run(0, items.data(), 1); }, "there are no items, but the size is 1"));
  EXPECT_TRUE(is_refused([&] { run(-1, items.data(), 1); }, "the number of items is negative"));
  EXPECT_TRUE(is_refused([&] { run(1, items.data() + 1, 1); }, "the output overlaps the input of counts"));
}

// Gaps lie between the ranges, which begin at every alignment. The sources come in the opposite order.
TEST_F(Repeat, BatchedCopyMovesEachRangeAndNothingElse) {
  const std::vector<int> ragged = lists_of_counts().back();
  for (const std::vector<int>& list : {{}, ragged, {5, 0, 300'000, 16, 17, 0, 1}}) {
    const auto ranges = std::ssize(list);
    const std::int64_t total = std::reduce(list.begin(), list.end(), ranges);
    const std::vector items = random_integers<std::uint8_t>(total);
    const buffer in(items);
    std::vector<std::uint8_t> expected(items.size());
    const buffer out(expected);
    std::vector<const std::uint8_t*> sources;
    std::vector<std::uint8_t*> destinations;
    std::int64_t written = 0;
    for (const int count : list) {
      const std::int64_t read = total - written - count;
      sources.push_back(count == 0 ? nullptr : in.data() + read);
      destinations.push_back(count == 0 ? nullptr : out.data() + written);
      std::copy_n(items.begin() + read, count, expected.begin() + written);
      written += count + 1;
    }
    const buffer from(sources);
    const buffer to(destinations);
    const buffer counts(list);
    lanefold::batched_copy(backend(), from.data(), to.data(), counts.data(), ranges);
    ASSERT_TRUE(holds(out, expected));
  }
}

struct counting_from {
  LANEFOLD_HOST_DEVICE counting_iterator<int> operator()(int start) const {
    return counting_iterator<int>(start);
  }
};

TEST_F(Repeat, BatchedCopyTakesIteratorsToIterators) {
  const buffer<int> starts{10, 20}, counts{2, 5};
  const auto out = buffer<float>::unwritten(7);
  const buffer<float*> destinations{out.data() + 5, out.data()};
  lanefold::batched_copy(backend(), transform_iterator(starts.data(), counting_from{}), destinations.data(),
                         counts.data(), 2);
  EXPECT_TRUE(holds(out, {20, 21, 22, 23, 24, 10, 11}));
}

using BadCounts = backend_test;

TEST_F(BadCounts, AreReportedAndNothingIsWrittenPastTheSize) {
  const buffer<int> items{7, 8, 9};
  const auto out = buffer<int>::unwritten(4);
  const auto repeat_by = [&](const buffer<int>& counts) {
    lanefold::repeat(backend(), items.data(), counts.data(), 3, out.data(), 4);
  };
  expect_fault([&] { repeat_by({2, -1, 2}); }, "item 1 has the negative count -1", "is negative");
  expect_fault([&] { repeat_by({1, 1, 1}); }, "the counts add up to 3, but the size is 4", "do not add up");
  expect_fault([&] { repeat_by({1, std::numeric_limits<int>::max(), 1}); }, "add up to 2147483649",
               "do not add up");
  (void)out.read();
}

}  // namespace
}  // namespace lanefold::test
