// Outputs whose indices repeat: a transform keeps the last item, and for other algorithms they are bad data.
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

#include "support/bad_data.hpp"
#include "support/checks.hpp"

namespace lanefold::test {
namespace {

constexpr int scattered_count = 5003;

std::vector<int> numbers_from(int first, int count = scattered_count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

std::vector<int> shuffled_indices(int count) {
  std::vector<int> indices = numbers_from(0, count);
  std::ranges::shuffle(indices, std::mt19937(7));
  return indices;
}

std::vector<int> random_indices(int count, int places) {
  std::mt19937 random(7);
  return tabulate(count, [&](std::int64_t) { return static_cast<int>(random() % places); });
}

std::vector<int> with_index(std::vector<int> indices, int position, int place) {
  indices[position] = place;
  return indices;
}

// Only its last index repeats one, which is its first.
std::vector<int> with_one_repeat(const std::vector<int>& indices) {
  return with_index(indices, static_cast<int>(indices.size()) - 1, indices.front());
}

// Distinct ones that rise or do not, few and many repeats, and places far beyond the count.
std::vector<std::vector<int>> index_patterns(int count) {
  const std::vector<int> rising = numbers_from(0, count);
  const std::vector<int> shuffled = shuffled_indices(count);
  std::vector<std::vector<int>> patterns{rising, shuffled, with_one_repeat(shuffled)};
  // These meet in the GPU's bitmap, though no index repeats.
  patterns.push_back(with_index(shuffled, 77, shuffled[321] + (1 << 19)));
  for (const int position : {1, 128, 2048, count - 1}) {
    if (position < count) patterns.push_back(with_index(rising, position, position - 1));
  }
  for (const int places : {1, 5, count / 5 * 4, 12 * count})
    patterns.push_back(random_indices(count, places));
  return patterns;
}

std::size_t places_of(const std::vector<int>& indices) { return std::ranges::max(indices) + 1; }

struct is_set_in_stencil {
  LANEFOLD_HOST_DEVICE bool operator()(int number) const { return number % 3 != 0; }
};

struct plus_ten {
  LANEFOLD_HOST_DEVICE int operator()(int number) const { return number + 10; }
};

struct fields_differ {
  LANEFOLD_HOST_DEVICE bool operator()(const tuple<int, int>& pair) const {
    return get<0>(pair) != get<1>(pair);
  }
};

struct note_item {
  int* flags;

  LANEFOLD_HOST_DEVICE void operator()(std::int64_t /*index*/, int item) const { flags[item] = 1; }
};

struct count_call {
  int* calls;

  LANEFOLD_HOST_DEVICE int operator()(int position) const {
    ++calls[position];
    return position;
  }
};

void expect_last_items(const std::vector<int>& pattern) {
  const auto count = static_cast<int>(pattern.size());
  std::vector expected(places_of(pattern), -1);
  const buffer items(numbers_from(1, count), 1);
  const buffer indices(pattern, 3);
  const buffer out(expected);
  for (int position = 0; position < count; ++position) expected[pattern[position]] = position + 1;
  lanefold::scatter(backend(), indices.data(), items.data(), out.data(), count);
  EXPECT_TRUE(holds(out, expected));
}

void expect_last_wanted_items(const std::vector<int>& pattern) {
  const auto count = static_cast<int>(pattern.size());
  std::vector expected(places_of(pattern), -1);
  const buffer items(numbers_from(1, count));
  const buffer indices(pattern);
  const buffer out(expected);
  for (int position = 0; position < count; ++position) {
    if (is_set_in_stencil{}(position + 1)) expected[pattern[position]] = position + 1;
  }
  lanefold::scatter_if(backend(), indices.data(), items.data(), items.data(), out.data(), count,
                       is_set_in_stencil{});
  EXPECT_TRUE(holds(out, expected));
}

void expect_one_update_in_place(const std::vector<int>& pattern) {
  std::vector expected = numbers_from(0, static_cast<int>(places_of(pattern)));
  const buffer indices(pattern);
  const buffer values(expected);
  for (const int place : pattern) expected[place] = place + 10;
  const permutation_iterator picked(values.data(), indices.data(), expected.size());
  lanefold::copy(backend(), transform_iterator(picked, plus_ten{}), picked, pattern.size());
  EXPECT_TRUE(holds(values, expected));
}

// One block takes the smaller count by itself.
template <class Check>
void for_each_pattern(const Check& check) {
  for (const int count : {509, scattered_count}) std::ranges::for_each(index_patterns(count), check);
}

// These fill a GPU's table of claims several times.
template <class Check>
void for_each_long_pattern(const Check& check) {
#if defined(LANEFOLD_TEST_SIMULATOR)
  GTEST_SKIP() << "it would take minutes, and tiny tiles fill their table several times in the other tests";
#endif
  constexpr int count = (1 << 23) + 1001;
  const std::vector<int> shuffled = shuffled_indices(count);
  check(shuffled);
  check(with_one_repeat(shuffled));
  check(random_indices(count, count));
  check(random_indices(count, 1000));
}

using Scatter = backend_test;
using LongScatter = backend_test;

TEST_F(Scatter, KeepsTheLastItemOfEachPlace) { for_each_pattern(expect_last_items); }
TEST_F(Scatter, OnlyWantedItemsReplaceOthers) { for_each_pattern(expect_last_wanted_items); }
TEST_F(Scatter, InPlaceUpdatesEachPlaceOnce) { for_each_pattern(expect_one_update_in_place); }

TEST_F(Scatter, KeepsTheLastItemsOnBothSidesOfWhatOneBlockTakes) {
  for (const int count : {512, 513, 2048, 2049}) expect_last_items(random_indices(count, count));
}

TEST_F(LongScatter, KeepsTheLastItemOfEachPlace) { for_each_long_pattern(expect_last_items); }
TEST_F(LongScatter, OnlyWantedItemsReplaceOthers) { for_each_long_pattern(expect_last_wanted_items); }
TEST_F(LongScatter, InPlaceUpdatesEachPlaceOnce) { for_each_long_pattern(expect_one_update_in_place); }

TEST_F(Scatter, AStencilThatReadsTheOutputSeesItsOldItems) {
  for (const int count : {2, 100'000}) {
    const buffer indices(std::vector(count, 0));
    const buffer items(with_index(std::vector(count, 5), 0, 7));
    const buffer values(std::vector{5});
    const zip_iterator old_and_new(permutation_iterator(values.data(), indices.data()), items.data());
    lanefold::scatter_if(backend(), indices.data(), items.data(), old_and_new, values.data(), count,
                         fields_differ{});
    EXPECT_TRUE(holds(values, {7}));
  }
}

// Both runs want the same slots of the table. Walking through one run for each place of the other is
// quadratic.
#if !defined(__CUDACC__)
TEST_F(Scatter, TwoDenseRunsOfIndicesAreEachReadAFewTimes) {
  constexpr int run = 2000;
  std::atomic<int> reads = 0;
  const auto index_at = [&reads](std::int64_t position) {
    ++reads;
    return position < run ? (1 << 20) + position : position - run;
  };
  const buffer values(std::vector((1 << 20) + run, 0));
  lanefold::inclusive_scan(backend(), constant_iterator(1),
                           permutation_iterator(values.data(), generate_iterator(index_at)), 2 * run);
  EXPECT_EQ(values.read().front(), run + 1);
  EXPECT_LT(reads, 20 * run);
}
#endif

TEST_F(Scatter, FollowsAFutureCountAndEveryAdaptor) {
  const buffer ready(std::vector{4});
  const buffer outer(std::vector{1, 9, 0, 9, 1, 9, 2, 9, 1});
  const buffer inner(std::vector{1, 0, 1});
  const buffer firsts(std::vector{0, 0});
  const buffer seconds(std::vector{0, 0});
  // The items go to the places 0, 1, 0, 1 and 0, of which the last is beyond the count.
  const permutation_iterator nested(
      permutation_iterator(zip_iterator(firsts.data(), seconds.data()), inner.data()),
      strided_iterator(outer.data(), 2));
  lanefold::copy(backend(), zip_iterator(counting_iterator(10), counting_iterator(20)),
                 reverse_iterator(nested + 5), future_count(ready.data(), 5));
  EXPECT_TRUE(holds(firsts, {12, 13}));
  EXPECT_TRUE(holds(seconds, {22, 23}));
}

TEST_F(Scatter, NeedsNoScratchForIndicesThatArePromisedDistinct) {
  const std::vector<int> shuffled = shuffled_indices(scattered_count);
  std::vector<int> expected(scattered_count);
  for (int position = 0; position < scattered_count; ++position) expected[shuffled[position]] = position + 7;
  const buffer indices(shuffled);
  const auto out = buffer<int>::unwritten(scattered_count);
  const auto scatter_by = [&](auto places) {
    return [=, to = out.data()](auto on) {
      lanefold::scatter(on, places, counting_iterator(7), to, scattered_count);
    };
  };
  EXPECT_EQ(scratch_bytes(backend(), scatter_by(distinct_iterator(indices.data()))), 0);
  scatter_by(distinct_iterator(indices.data()))(backend());
  EXPECT_TRUE(holds(out, expected));
}

TEST_F(Scatter, TheCallersScratchServesTheCheckForRepeats) {
  const buffer indices(shuffled_indices(scattered_count));
  const auto values = buffer<int>::unwritten(scattered_count);
  const permutation_iterator out(values.data(), indices.data());
  with_exact_scratch([&](auto on, auto scratch) {
    lanefold::inclusive_scan(on, constant_iterator(1), out, scattered_count, plus{}, no_init, scratch);
  });
  EXPECT_EQ(values.read()[indices.read().back()], scattered_count);
}

TEST_F(Scatter, AnOpIsCalledOnceForEveryItem) {
  for_each_pattern([](const std::vector<int>& pattern) {
    const auto count = static_cast<int>(pattern.size());
    std::vector expected(places_of(pattern), -1);
    const buffer indices(pattern);
    const buffer calls(std::vector(count, 0));
    const buffer values(expected);
    for (int position = 0; position < count; ++position) expected[pattern[position]] = position;
    const permutation_iterator out(values.data(), indices.data());
    const count_call op{calls.data()};
    lanefold::transform(backend(), counting_iterator(0), out, count, op);
    lanefold::transform(backend(), permutation_iterator(counting_iterator(0), counting_iterator(0)), out,
                        count, op);
    EXPECT_TRUE(holds(values, expected));
    EXPECT_TRUE(holds(calls, std::vector(count, 2)));
  });
}

TEST_F(Scatter, AFunctionInPlaceOfValuesGetsEveryItem) {
  const buffer indices(std::vector{0, 0, 0});
  const buffer seen(std::vector{0, 0, 0});
  lanefold::scatter(backend(), indices.data(), counting_iterator(0),
                    tabulate_output_iterator(note_item{seen.data()}), 3);
  EXPECT_TRUE(holds(seen, {1, 1, 1}));
}

using BadScatter = backend_test;

TEST_F(BadScatter, ABadIndexAmongRepeatsIsReported) {
  const buffer indices(std::vector{1, 9, 1});
  const buffer values(std::vector{0, 0});
  const permutation_iterator out(values.data(), indices.data(), 2);
  expect_fault([&] { lanefold::copy(backend(), counting_iterator(0), out, 3); }, "has the index 9",
               "out of range");
}

// Its fifth index is the first that repeats one.
class RepeatedIndex : public backend_test {  // NOLINT(readability-identifier-naming)
 protected:
  // The call is run with `fine` items, and must then be refused with one more.
  template <class Call>
  void expect_refusal_beyond(int fine, const Call& call, const std::vector<int>& expected) {
    const buffer indices(std::vector{3, 1, 0, 2, 1, 4});
    const buffer values(std::vector(5, -1));
    const permutation_iterator out(values.data(), indices.data());
    call(out, fine);
    EXPECT_TRUE(holds(values, expected));
    expect_fault([&] { call(out, fine + 1); }, "items 1 and 4 of an output both have the index 1",
                 "two items of an output have the same index");
  }
};

TEST_F(RepeatedIndex, IsBadDataInAScan) {
  const auto scan = [](auto out, int count) {
    lanefold::inclusive_scan(backend(), counting_iterator(1), out, count);
  };
  expect_refusal_beyond(4, scan, {6, 3, 10, 1, -1});
}

TEST_F(RepeatedIndex, IsFoundAmongMoreItemsThanOneBlockTakes) {
  const buffer indices(with_one_repeat(shuffled_indices(scattered_count)));
  const auto values = buffer<int>::unwritten(scattered_count);
  const permutation_iterator out(values.data(), indices.data());
  expect_fault([&] { lanefold::inclusive_scan(backend(), counting_iterator(1), out, scattered_count); },
               "items 0 and 5002 of an output both have", "two items of an output have the same index");
}

TEST_F(RepeatedIndex, IsBadDataInAZip) {
  const buffer rising(numbers_from(0, 5));
  const auto others = buffer<int>::unwritten(5);
  const auto copy = [&](auto out, int count) {
    const zip_iterator both(permutation_iterator(others.data(), rising.data()), out);
    lanefold::copy(backend(), zip_iterator(counting_iterator(0), counting_iterator(1)), both, count);
  };
  expect_refusal_beyond(4, copy, {3, 2, 4, 1, -1});
}

TEST_F(RepeatedIndex, IsBadDataOnlyAmongTheResultsOfAPartition) {
  const auto kept = buffer<int>::unwritten(1);
  const auto partition = [&](auto out, int count) {
    lanefold::partition(backend(), counting_iterator(0), discard_iterator{}, out, kept.data(), count,
                        is_set_in_stencil{});
  };
  expect_refusal_beyond(12, partition, {6, 3, 9, 0, -1});
}

TEST_F(RepeatedIndex, IsBadDataOnlyAmongTheResultsOfAReduceByKey) {
  const buffer keys(std::vector{1, 1, 2, 3, 3, 4, 5});
  const auto runs = buffer<int>::unwritten(1);
  const auto reduce = [&](auto out, int count) {
    lanefold::reduce_by_key(backend(), keys.data(), keys.data(), discard_iterator{}, out, runs.data(), count);
  };
  expect_refusal_beyond(6, reduce, {6, 2, 4, 2, -1});
}

TEST_F(RepeatedIndex, IsBadDataOnlyAmongTheResultsOfASetOperation) {
  const buffer items(numbers_from(0, 5));
  const auto found = buffer<int>::unwritten(1);
  const auto unite = [&](auto out, int count) {
    lanefold::set_union(backend(), items.data(), count, items.data(), count, out, found.data());
  };
  expect_refusal_beyond(4, unite, {2, 1, 3, 0, -1});
}

}  // namespace
}  // namespace lanefold::test
