// Copies, fills, gathers and scatters, and ranges as their arguments.
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "support/bad_data.hpp"
#include "support/checks.hpp"

namespace lanefold::test {
namespace {

template <class T>
std::span<T> span_of(const buffer<T>& items, std::size_t first = 0) {
  return {items.data() + first, items.end()};
}

struct is_negative {
  LANEFOLD_HOST_DEVICE bool operator()(int item) const { return item < 0; }
};

// It would be bad data for a number that no int can hold.
struct as_int {
  LANEFOLD_HOST_DEVICE int operator()(float item) const { return detail::convert<int>(item); }
};

using Copy = backend_test;

TEST_F(Copy, FillsAndSequences) {
  const auto out = buffer<std::int64_t>::unwritten(6);
  lanefold::fill(backend(), out.data(), 2, 7);
  lanefold::sequence(backend(), out.data() + 2, 1);
  lanefold::sequence(backend(), out.data() + 3, 3, -5, 2'000'000'000);
  EXPECT_TRUE(holds(out, {7, 7, 0, -5, 1'999'999'995, 3'999'999'995}));

  const auto halves = buffer<float>::unwritten(3);
  lanefold::sequence(backend(), halves.data(), 3, 1, -0.5F);
  EXPECT_TRUE(holds(halves, {1, 0.5F, 0}));
  lanefold::sequence(backend(), halves.data(), 3, -3, std::uint64_t{2});
  EXPECT_TRUE(holds(halves, {-3, -1, 1}));
}

// Whole packets, parts of packets and none are wanted in turn.
TEST_F(Copy, ConditionalCallsLeaveTheOtherItemsAlone) {
  constexpr int count = 301;
  const auto is_wanted = [](std::int64_t index) { return index / 9 % 2 == 0; };
  const auto where_wanted = [&](auto item, auto otherwise) {
    return tabulate(count, [&](std::int64_t index) {
      return is_wanted(index) ? static_cast<decltype(otherwise)>(item(index)) : otherwise;
    });
  };
  const auto itself = [](std::int64_t index) { return index; };
  const auto mirrored = [](std::int64_t index) { return count - 1 - index; };
  const buffer stencil(where_wanted([](std::int64_t) { return -1; }, 1), 1);
  const buffer indices(where_wanted(mirrored, -1));
  const buffer numbers(tabulate(count, [](std::int64_t index) { return static_cast<int>(index); }));

  const buffer gathered(std::vector(count, -7), 2);
  lanefold::gather_if(backend(), span_of(numbers), indices.data(), stencil.data(), gathered.data(), count,
                      is_negative{});
  EXPECT_TRUE(holds(gathered, where_wanted(mirrored, -7)));

  const buffer scattered(std::vector(count, -7));
  lanefold::scatter_if(backend(), indices.data(), numbers.data(), stencil.data(), span_of(scattered), count,
                       is_negative{});
  const std::vector<int> forwards = where_wanted(itself, -7);
  EXPECT_TRUE(holds(scattered, {forwards.rbegin(), forwards.rend()}));

  const buffer reals(where_wanted(itself, 1e30F));
  const buffer converted(std::vector(count, -7), 3);
  lanefold::transform_if(backend(), reals.data(), stencil.data(), converted.data(), count, as_int{},
                         is_negative{});
  EXPECT_TRUE(holds(converted, forwards));
}

TEST_F(Copy, ReplaceAndRemove) {
  const buffer<int> items{3, -1, 4, -1};
  const auto wider = buffer<std::int64_t>::unwritten(4);
  lanefold::replace_if(backend(), items.data(), wider.data(), 4, is_negative{}, 1L << 40);
  EXPECT_TRUE(holds(wider, {3, 1L << 40, 4, 1L << 40}));

  EXPECT_EQ(lanefold::remove_if(backend(), items.data(), items.data(), returned<int>, 4, is_negative{}), 2);
  EXPECT_TRUE(holds(items, {3, 4, 4, -1}));
}

TEST_F(Copy, ARangeBoundsTheIndices) {
  const buffer<int> values{10, 20, 30};
  const buffer<int> indices{2, 0, 1};
  const auto out = buffer<int>::unwritten(3);
  const auto gather = [&](std::size_t first) {
    lanefold::gather(backend(), span_of(values, first), indices.data(), out.data(), 3);
  };
  const auto scatter = [&](std::size_t first) {
    lanefold::scatter(backend(), indices.data(), values.data(), span_of(out, first), 3);
  };
  gather(0);
  EXPECT_TRUE(holds(out, {30, 10, 20}));
  scatter(0);
  EXPECT_TRUE(holds(out, {20, 30, 10}));
  EXPECT_TRUE(is_refused([&] { gather(3); }, "no values"));
  expect_fault([&] { gather(1); }, "has the index 2, but there are 2 values", "out of range");
  expect_fault([&] { scatter(1); }, "has the index 2, but there are 2 values", "out of range");
}

using Ranges = backend_test;

TEST_F(Ranges, OneThatIsTooShortIsRefusedBeforeAnythingIsWritten) {
  const buffer<int> in{1, 2, 3};
  const auto out = buffer<int>::unwritten(3);
  const auto copy = [&](std::span<const int> from, std::span<int> to) {
    return [=] { lanefold::copy(backend(), from, to, 3); };
  };
  EXPECT_TRUE(is_refused(copy(span_of(in, 1), span_of(out)), "the input is too short: it holds 2 items"));
  EXPECT_TRUE(is_refused(copy(span_of(in), span_of(out, 2)), "the output is too short: it holds 1 items"));
  EXPECT_TRUE(is_refused(copy(span_of(in), {}), "the output is too short: it holds 0 items"));
  EXPECT_TRUE(
      is_refused(copy(span_of(in), span_of(in).first(2)), "the output is too short: it holds 2 items"));
  EXPECT_TRUE(is_refused([&] { lanefold::copy(backend(), in.data(), returned<int>, 3); }, "too short"));
  EXPECT_TRUE(is_refused([&] { lanefold::scatter(backend(), span_of(in, 1), in.data(), span_of(out), 3); },
                         "the range of indices of the output is too short: it holds 2 items"));
  EXPECT_TRUE(out.is_unwritten());
  copy(span_of(in), span_of(out))();
  EXPECT_TRUE(holds(out, {1, 2, 3}));
}

TEST_F(Ranges, ResultsThatDoNotFitAreOnlyCounted) {
  const buffer<int> in{3, -1, 4, 5};
  const auto out = buffer<int>::unwritten(2);
  const auto kept = [&](auto to) {
    return lanefold::remove_if(backend(), in.data(), to, returned<int>, 4, is_negative{});
  };
  EXPECT_EQ(kept(static_cast<int*>(nullptr)), 3);
  EXPECT_EQ(kept(span_of(out)), 3);
  EXPECT_TRUE(holds(out, {3, 4}));

  const auto lengths = buffer<int>::unwritten(1);
  EXPECT_EQ(
      lanefold::run_length_encode(backend(), in.data(), span_of(out), span_of(lengths), returned<int>, 4), 4);
  EXPECT_TRUE(holds(out, {3, -1}));
  EXPECT_TRUE(holds(lengths, {1}));
}

TEST_F(Ranges, AReduceOfNoItemsGivesTheIdentity) {
  const std::span<const int> none;
  const buffer<int> out{9};
  lanefold::reduce(backend(), none, out.data(), 0);
  EXPECT_TRUE(holds(out, {0}));
  EXPECT_EQ(lanefold::reduce(backend(), none, returned<int>, 0, multiplies{}), 1);
}

TEST(RangesOnTheHost, AVectorIsWrittenItselfAndAnArrayMayBeAValue) {
  using pair = std::array<int, 2>;
  std::vector<pair> pairs(2);
  lanefold::fill(host_backend{}, pairs, 2, pair{4, 5});
  EXPECT_EQ(pairs, (std::vector<pair>{{4, 5}, {4, 5}}));

  const auto last = [](pair, pair right) { return right; };
  EXPECT_EQ(lanefold::reduce(host_backend{}, pairs, returned<pair>, 0, last, pair{6, 7}), (pair{6, 7}));
}

}  // namespace
}  // namespace lanefold::test
