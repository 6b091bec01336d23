// Binary searches.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include "support/checks.hpp"
#include "support/counts.hpp"
#include "support/items.hpp"

namespace lanefold::test {
namespace {

using Search = backend_test;

TEST_F(Search, BoundsAreThoseOfTheStandardLibrary) {
  const auto queries = tabulate(700, [](std::int64_t index) { return static_cast<double>(index) / 2 - 20; });
  const buffer in(queries);
  for (const std::int64_t sorted_count : {0, 1, 2, 255, 1000}) {
    std::vector<std::uint8_t> items = random_integers<std::uint8_t>(sorted_count);
    std::ranges::sort(items);
    const buffer sorted(items);
    const auto lower = buffer<int>::unwritten(in.size());
    const auto upper = buffer<std::int64_t>::unwritten(in.size());
    lanefold::lower_bound(backend(), sorted.data(), sorted_count, in.data(), lower.data(), in.size());
    lanefold::upper_bound(backend(), reverse_iterator(sorted.end()), sorted_count, in.data(), upper.data(),
                          in.size(), std::greater<>{});

    const auto below = [&](std::int64_t index) {
      return std::lower_bound(items.begin(), items.end(), queries[static_cast<std::size_t>(index)]) -
             items.begin();
    };
    EXPECT_TRUE(holds(
        lower, tabulate(in.size(), [&](std::int64_t index) { return static_cast<int>(below(index)); })));
    EXPECT_TRUE(
        holds(upper, tabulate(in.size(), [&](std::int64_t index) { return sorted_count - below(index); })));
  }
}

// A GPU's blocks stage the top of the search tree for this many queries. The simulator's need far fewer.
#if defined(__CUDACC__)
constexpr std::int64_t many_queries = (1 << 18) + 3;
#else
constexpr std::int64_t many_queries = 1203;
#endif

TEST_F(Search, ManyQueriesShareTheTopOfTheTree) {
  // The trees have 64 buckets in the simulator and 512 on a GPU, and their leaves have eight items.
  for (const std::int64_t sorted_count : {1, 2, 7, 63, 64, 65, 511, 512, 513, 1536, 4096, 4097, 12'345}) {
    SCOPED_TRACE(sorted_count);
    const auto third_of = [](std::int64_t index) { return static_cast<int>(index / 3); };
    const auto query_at = [&](std::int64_t index) {
      return static_cast<int>(scramble(index) % (sorted_count / 3 + 4)) - 1;
    };
    const buffer sorted(tabulate(sorted_count, third_of), static_cast<int>(sorted_count % 2));
    const buffer in(tabulate(many_queries, query_at), 1);
    const auto items_below = [&](int query) {
      return static_cast<int>(std::clamp<std::int64_t>(3 * query, 0, sorted_count));
    };

    const auto out = buffer<int>::unwritten(many_queries);
    lanefold::lower_bound(backend(), sorted.data(), sorted_count, in.data(), out.data(), many_queries);
    EXPECT_TRUE(
        holds(out, tabulate(many_queries, [&](std::int64_t at) { return items_below(query_at(at)); })));

    lanefold::upper_bound(backend(), reverse_iterator(sorted.end()), sorted_count, in.data(), in.data(),
                          many_queries, greater{});
    EXPECT_TRUE(holds(in, tabulate(many_queries, [&](std::int64_t at) {
                        return static_cast<int>(sorted_count) - items_below(query_at(at));
                      })));
  }
}

TEST_F(Search, ManyQueriesInMoreItemsThanATreeServes) {
  const auto out = buffer<int>::unwritten(many_queries);
  for (const int sorted_count : {1 << 16, (1 << 16) + 1, 1 << 24, (1 << 24) + 1}) {
    const auto query_at = [&](std::int64_t index) {
      return sorted_count - static_cast<int>(index * 53 % sorted_count);
    };
    const buffer in(tabulate(many_queries, query_at));
    lanefold::lower_bound(backend(), counting_iterator(0), sorted_count, in.data(), out.data(), many_queries);
    EXPECT_TRUE(holds(out, in.read()));
  }
}

TEST_F(Search, GoesRowByRow) {
  constexpr std::int64_t rows = 300;
  constexpr std::int64_t length = 7;
  constexpr std::int64_t queries = 5;
  // Row r counts down from 6 - r, so a query that is sought in another row gives another result.
  const buffer sorted(tabulate(rows * length, [](std::int64_t at) { return 6 - at % length - at / length; }));
  const buffer in(
      tabulate(rows * queries, [](std::int64_t at) { return 2 * (at % queries) - at / queries; }));
  const auto out = buffer<std::int8_t>::unwritten(in.size());
  const auto in_each_row = [](const std::vector<std::int8_t>& row) {
    return tabulate(rows * queries,
                    [&](std::int64_t at) { return row[static_cast<std::size_t>(at % queries)]; });
  };
  const auto search = [&](std::int64_t sorted_count, std::int64_t count, std::int64_t row_count) {
    lanefold::lower_bound_by_row(backend(), sorted.data(), sorted_count, in.data(), out.data(), count,
                                 row_count, greater{});
  };
  EXPECT_TRUE(is_refused([&] { search(7, 4, 2); }, "7 sorted items do not make 2 rows"));
  EXPECT_TRUE(is_refused([&] { search(0, 4, 0); }, "4 queries do not make 0 rows"));
  EXPECT_TRUE(is_refused([&] { search(4, 4, -2); }, "rows is negative"));
  search(0, 0, 0);
  EXPECT_TRUE(out.is_unwritten());

  search(sorted.size(), in.size(), rows);
  EXPECT_TRUE(holds(out, in_each_row({6, 4, 2, 0, 0})));
  lanefold::upper_bound_by_row(backend(), sorted.data(), sorted.size(), in.data(), out.data(), in.size(),
                               rows, greater{});
  EXPECT_TRUE(holds(out, in_each_row({7, 5, 3, 1, 0})));
}

TEST_F(Search, NotANumberIsWhereTheSortsPutIt) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  const buffer<float> sorted{-0.0F, 1, 2, nan, nan, nan};
  const buffer<double> in{0, 1, 2, std::numeric_limits<double>::infinity(), nan};
  const auto out = buffer<int>::unwritten(5);
  lanefold::upper_bound(backend(), sorted.data(), 6, in.data(), out.data(), 5);
  EXPECT_TRUE(holds(out, {1, 2, 3, 3, 6}));
  lanefold::lower_bound(backend(), sorted.data(), 6, in.data(), out.data(), 5, std::less<float>{});
  EXPECT_TRUE(holds(out, {0, 1, 2, 3, 3}));
  lanefold::lower_bound(backend(), reverse_iterator(sorted.end()), 6, in.data(), out.data(), 5, greater{});
  EXPECT_TRUE(holds(out, {5, 4, 3, 3, 0}));
  lanefold::upper_bound(backend(), zip_iterator(sorted.data(), counting_iterator(0)), 6,
                        zip_iterator(sorted.data() + 1, constant_iterator(3)), out.data(), 5);
  EXPECT_TRUE(holds(out, {2, 3, 4, 4, 4}));
}

TEST_F(Search, ComparesNumbersOfTwoTypesByValue) {
  const buffer<int> sorted{-2, -1, 1 << 24, (1 << 24) + 1};
  const auto out = buffer<int>::unwritten(1);
  lanefold::lower_bound(backend(), sorted.data(), 4, constant_iterator(0U), out.data(), 1);
  EXPECT_TRUE(holds(out, {2}));
  lanefold::upper_bound(backend(), sorted.data(), 4, constant_iterator(0x1p24F), out.data(), 1);
  EXPECT_TRUE(holds(out, {3}));
}

TEST_F(Search, ReachesBeyondThirtyTwoBits) {
  constexpr std::int64_t far = std::int64_t{5} << 40;
  const buffer<std::int64_t> places{-1, far, 2 * far};
  lanefold::lower_bound(backend(), counting_iterator<std::int64_t>(0), far + 9, places.data(), places.data(),
                        3);
  EXPECT_TRUE(holds(places, {0, far, far + 9}));
  EXPECT_TRUE(is_refused(
      [&] {
        lanefold::lower_bound(backend(), counting_iterator<std::int64_t>(0), -1, places.data(), places.data(),
                              3);
      },
      "sorted items is negative"));
}

}  // namespace
}  // namespace lanefold::test
