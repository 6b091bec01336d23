// Range arguments that begin at one address, each of which has its own length.
#include <gtest/gtest.h>

#include <span>

#include "support/checks.hpp"

namespace lanefold::test {
namespace {

using AliasedRanges = backend_test;

TEST_F(AliasedRanges, EachMustHoldWhatTheCallNeedsOfIt) {
  const buffer<int> items{1, 2, 3, 4};
  const auto out = buffer<int>::unwritten(6);
  const std::span<const int> all(items.data(), 4);
  const std::span<const int> half = all.first(2);
  const auto merge = [&](std::span<const int> a, int a_count, std::span<const int> b, int b_count) {
    return [=, &out] { lanefold::merge(backend(), a, a_count, b, b_count, out.data()); };
  };
  const char* const cause = "is too short: it holds 2 items, but the call needs 4";
  EXPECT_TRUE(is_refused(merge(half, 4, all, 2), cause));
  EXPECT_TRUE(is_refused(merge(all, 2, half, 4), cause));
  EXPECT_TRUE(is_refused([&] { lanefold::merge(backend(), half, 4, items.data(), 2, out.data()); }, cause));
  EXPECT_TRUE(out.is_unwritten());
  merge(half, 2, all, 4)();
  EXPECT_TRUE(holds(out, {1, 1, 2, 2, 3, 4}));
}

TEST_F(AliasedRanges, DoNotLimitAnIteratorOverTheSameMemory) {
  const buffer<int> items{1, 2, 3, 4};
  const auto out = buffer<int>::unwritten(2);
  const std::span<const int> half(items.data(), 2);
  lanefold::transform(backend(), half, strided_iterator(items.data(), 3), out.data(), 2, plus{});
  EXPECT_TRUE(holds(out, {2, 6}));
}

}  // namespace
}  // namespace lanefold::test
