// The first hit of a predicate, and the questions that it answers.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <set>
#include <vector>

#include "support/checks.hpp"
#include "support/counts.hpp"

namespace lanefold::test {
namespace {

// Several bands of blocks, which with tiny tiles also take several rounds. A GPU's bands would take the
// simulator too long.
std::int64_t banded_count() {
#if defined(__CUDACC__)
  return (std::int64_t{3} << 22) + 3;
#elif defined(LANEFOLD_TEST_SIMULATOR)
  return 70 * 256 + 3;
#else
  return many_tiles(sizeof(int));
#endif
}

template <class Count>
std::int64_t first_nonzero(const int* in, Count count) {
  return lanefold::find_if(backend(), in, returned<std::int64_t>, count);
}

using Find = backend_test;

TEST_F(Find, TheFirstHitWinsWhereverItLies) {
  int offset = 0;
  for (const std::int64_t count : {std::int64_t{1}, std::int64_t{6}, std::int64_t{517}, banded_count()}) {
    for (const std::int64_t first : std::set{std::int64_t{0}, count / 9, count / 2, count - 1, count}) {
      const auto is_hit = [=](std::int64_t index) {
        return int{index >= first && (index - first) % 97 == 0};
      };
      const buffer in(tabulate(count, is_hit), ++offset % 4);
      ASSERT_EQ(first_nonzero(in.data(), count), first) << count << " items";
    }
  }
  EXPECT_EQ(first_nonzero(nullptr, 0), 0);
}

// The hits begin at each place of a packet in turn. As a sum they are negative.
TEST_F(Find, BytesAreFoundCountedAndSummed) {
  constexpr std::int64_t count = 2003;
  for (std::int64_t first = 1000; first <= 1016; ++first) {
    const auto byte_at = [=](std::int64_t index) {
      return static_cast<std::int8_t>(index < first ? 0 : -128);
    };
    const buffer in(tabulate(count, byte_at), 5);
    const auto out = buffer<std::int64_t>::unwritten(3);
    lanefold::find_if(backend(), in.data(), out.data(), count);
    lanefold::count_if(backend(), in.data(), out.data() + 1, count);
    lanefold::reduce(backend(), in.data(), out.data() + 2, count, plus{}, no_init, accumulator<std::int64_t>);
    ASSERT_TRUE(holds(out, {first, count - first, -128 * (count - first)}));
  }
}

TEST_F(Find, AFutureCountHidesLaterHits) {
  const std::int64_t bound = banded_count();
  const buffer in(tabulate(bound, [=](std::int64_t index) { return int{index == bound / 2}; }));
  const buffer<std::int64_t> counts{0, bound / 2 - 1, bound};
  const auto found = buffer<std::int64_t>::unwritten(3);
  for (int each = 0; each < 3; ++each) {
    with_exact_scratch([&](auto on, scratch memory) {
      lanefold::find_if(on, in.data(), found.data() + each, future_count(counts.data() + each, bound),
                        identity{}, memory);
    });
  }
  EXPECT_TRUE(holds(found, {0, bound / 2 - 1, bound / 2}));
}

// Each item is its own index.
struct notes_late_item {
  std::int64_t late;
  int* seen;

  LANEFOLD_HOST_DEVICE bool operator()(std::int64_t index) const {
    if (index == late) *seen = 1;
    return index == 5;
  }
};

TEST_F(Find, ItStopsEarly) {
  const std::int64_t count = 50 * banded_count();
#if defined(LANEFOLD_TEST_SIMULATOR)
  const simulator_backend on({.tiny_tiles = true});
#else
  const tested_backend on;
#endif
  const buffer<int> seen{0};
  const notes_late_item predicate{count - 100, seen.data()};
  EXPECT_EQ(lanefold::find_if(on, counting_iterator(0L), returned<int>, count, predicate), 5);
  EXPECT_TRUE(holds(seen, {0}));
}

TEST_F(Find, AnyAllNoneAndCount) {
  const auto answers = [](const std::vector<int>& items) {
    const buffer in(items);
    const auto out = buffer<int>::unwritten(4);
    lanefold::any_of(backend(), in.data(), out.data(), in.size());
    lanefold::all_of(backend(), in.data(), out.data() + 1, in.size());
    lanefold::none_of(backend(), in.data(), out.data() + 2, in.size());
    lanefold::count_if(backend(), in.data(), out.data() + 3, in.size());
    return out.read();
  };
  EXPECT_EQ(answers({}), (std::vector{0, 1, 1, 0}));
  EXPECT_EQ(answers({0, 0}), (std::vector{0, 0, 1, 0}));
  EXPECT_EQ(answers({0, 7, 256}), (std::vector{1, 0, 0, 2}));
  EXPECT_EQ(answers({3, -1}), (std::vector{1, 1, 0, 2}));
}

TEST_F(Find, Equal) {
  const buffer<int> a{1, 2, 3};
  const buffer<float> b{1, 2, 3.5F};
  EXPECT_TRUE(lanefold::equal(backend(), a.data(), b.data(), returned<bool>, 2));
  EXPECT_FALSE(lanefold::equal(backend(), a.data(), b.data(), returned<bool>, 3));
}

TEST_F(Find, IsSortedSeesEveryPairOfNeighbours) {
  const auto until = [](const std::vector<float>& items, int offset = 0) {
    const buffer in(items, offset);
    return lanefold::is_sorted_until(backend(), in.data(), returned<std::int64_t>, in.size());
  };
  const std::int64_t count = 1030;
  for (const std::int64_t descent : {1, 2, 3, 4, 5, 255, 256, 257, 258, 259, 1029, 1030}) {
    const auto item = [=](std::int64_t index) {
      const std::int64_t level = index % descent / 2 + (index < descent ? 1 : 0);
      return static_cast<float>(level);
    };
    ASSERT_EQ(until(tabulate(count, item), static_cast<int>(descent % 3)), descent);
  }
  EXPECT_EQ(until({}), 0);
  EXPECT_EQ(until({2}), 1);
  EXPECT_EQ(until({1, INFINITY, NAN, NAN, 3}), 4);

  const buffer<int> falling{3, 2, 2, 5};
  EXPECT_TRUE(lanefold::is_sorted(backend(), falling.data(), returned<bool>, 3, greater{}));
  EXPECT_FALSE(lanefold::is_sorted(backend(), falling.data(), returned<bool>, 4, greater{}));
}

}  // namespace
}  // namespace lanefold::test
