// Outputs whose length the data decides, beside other memory of their call.
#include <gtest/gtest.h>

#include <span>

#include "support/bad_data.hpp"
#include "support/checks.hpp"

namespace lanefold::test {
namespace {

using OpenEnded = backend_test;

constexpr const char* overrun = "its results overlap other memory";

TEST_F(OpenEnded, RangesThatOverlapAreRefusedBeforeAnythingIsWritten) {
  const buffer<int> keys{1, 2, 3, 4};
  const auto both = buffer<int>::unwritten(6);
  const auto found = buffer<int>::unwritten(1);
  const std::span<int> all(both.data(), 6);
  const auto sum_runs = [&] {
    lanefold::reduce_by_key(backend(), keys.data(), keys.data(), all, all.subspan(2), found.data(), 4);
  };
  EXPECT_TRUE(is_refused(sum_runs, "the output of keys overlaps the output"));
  const auto intersect = [&] {
    lanefold::set_intersection(backend(), keys.data(), 4, keys.data(), 4, all, both.data() + 3);
  };
  EXPECT_TRUE(is_refused(intersect, "the output overlaps the output of counts"));
  EXPECT_TRUE(both.is_unwritten());
}

TEST_F(OpenEnded, PointersMayLieAsCloseAsTheirResultsAllow) {
  const buffer<int> keys{1, 1, 2, 2, 3};
  const auto both = buffer<int>::unwritten(5);
  const auto found = buffer<int>::unwritten(1);
  const auto sum_runs = [&](int count) {
    lanefold::reduce_by_key(backend(), keys.data(), keys.data(), both.data(), both.data() + 2, found.data(),
                            count);
  };
  sum_runs(4);
  EXPECT_TRUE(same_items(both.read(), {1, 2, 2, 4, both.read().back()}));
  expect_fault([&] { sum_runs(5); }, "room for 2 results, so its 3 overlap", overrun);
}

TEST_F(OpenEnded, ReportsResultsThatRunIntoAnInput) {
  const buffer<int> items{0, 0, 1, 2, 3};
  const auto found = buffer<int>::unwritten(1);
  const int* const in = items.data() + 2;
  expect_fault([&] { lanefold::set_intersection(backend(), in, 3, in, 3, items.data(), found.data()); },
               "room for 2 results", overrun);
}

TEST_F(OpenEnded, ReportsResultsThatRunIntoACountOrTheScratch) {
  const buffer<int> items{1, 2, 3, 0};
  const auto found = buffer<int>::unwritten(1);
  const buffer<int> out(std::vector<int>(1 << 16, 4));
  int* const third = out.data() + 2;
  const auto keep_heads = [&](int* out_count, auto count, auto... options) {
    lanefold::unique(backend(), items.data(), out.data(), out_count, count, equal_to{}, options...);
  };
  expect_fault([&] { keep_heads(found.data(), future_count(third, 4)); }, "room for 2 results", overrun);
  expect_fault([&] { keep_heads(found.data(), 4, scratch(third, 1 << 17)); }, "room for 2 results", overrun);
  expect_fault([&] { keep_heads(third + 1, 4); }, "room for 3 results, so its 4", overrun);
}

TEST_F(OpenEnded, APartWithoutALengthMayShareAnothersRange) {
  const buffer<int> items{1, 2, 3}, flags{1, 0, 1};
  const auto both = buffer<int>::unwritten(3);
  const auto found = buffer<int>::unwritten(1);
  const auto split = [&](std::span<int> first, auto rest) {
    lanefold::partition_flagged(backend(), items.data(), flags.data(), first, rest, found.data(), 3);
  };
  split({both.data(), 3}, both.data() + 2);
  EXPECT_TRUE(holds(both, {1, 3, 2}));
  const std::span<int> one(both.data(), 1);
  EXPECT_TRUE(is_refused([&] { split(one, one); }, "the output overlaps the output of the rest"));
}

// It can be made from a number, but not turned into one.
struct result_tally {
  std::int64_t number;

  result_tally() = default;
  LANEFOLD_HOST_DEVICE result_tally(std::int64_t results) : number(results) {}  // NOLINT(*-explicit-*)
};

TEST_F(OpenEnded, ACountNeedNotBeANumber) {
  const buffer<int> items{1, 1, 3};
  const auto out = buffer<int>::unwritten(2);
  const auto found = buffer<result_tally>::unwritten(1);
  lanefold::unique(backend(), items.data(), out.data(), found.data(), 3);
  EXPECT_EQ(found.read()[0].number, 2);
}

TEST_F(OpenEnded, ReportsResultsThatShareOneItem) {
  const buffer<int> items{1, 2, 3};
  const auto out = buffer<int>::unwritten(2);
  expect_fault(
      [&] { lanefold::unique(backend(), items.data(), strided_iterator(out.data(), 0), out.data() + 1, 3); },
      "room for 1 results", overrun);
}

}  // namespace
}  // namespace lanefold::test
