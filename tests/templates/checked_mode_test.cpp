// The checked mode reports the first bad index, offset or edge, and touches no memory through it.
#include <gtest/gtest.h>

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "c_api/support/scoped_variable.hpp"
#include "support/checks.hpp"
#include "support/counts.hpp"

namespace lanefold::test {
namespace {

class CheckedMode : public backend_test {
  scoped_variable checks_{"LANEFOLD_CHECK", "1"};
};

TEST_F(CheckedMode, FindsTheFirstBadIndex) {
  const std::int64_t count = many_tiles(sizeof(int));
  const buffer<int> values{10, 20, 30, 40};
  const auto out = buffer<int>::unwritten(count);
  const auto gather = [&](const std::vector<int>& given, std::int64_t used) {
    const buffer indices(given);
    const buffer<std::int64_t> how_many{used};
    lanefold::transform(backend(), permutation_iterator(values.data(), indices.data(), 4), out.data(),
                        future_count(how_many.data(), count), identity{});
  };
  std::vector<int> indices(static_cast<std::size_t>(count), 3);
  indices.back() = 4;
  EXPECT_TRUE(is_refused(
      [&] { gather(indices, count); },
      "item " + std::to_string(count - 1) + " of the input has the index 4, but there are 4 values"));
  indices[1500] = std::numeric_limits<int>::max();
  indices[1400] = -1;
  EXPECT_TRUE(is_refused([&] { gather(indices, count); }, "item 1400 of the input has the index -1,"));
  EXPECT_TRUE(out.is_unwritten());

  gather(indices, 1400);
  EXPECT_EQ(out.read()[1399], 40);
}

TEST_F(CheckedMode, FollowsNestedIteratorsOfAnOutput) {
  const auto out = buffer<int>::unwritten(3);
  const auto scatter = [&](const buffer<int>& outer, const buffer<int>& inner) {
    const permutation_iterator by_inner(out.data(), inner.data());
    const permutation_iterator by_both(by_inner, strided_iterator(outer.data(), 2), inner.size());
    const zip_iterator pairs(counting_iterator(0), counting_iterator(7));
    lanefold::transform(backend(), pairs, zip_iterator(discard_iterator{}, reverse_iterator(by_both + 2)), 2,
                        identity{});
  };
  EXPECT_TRUE(is_refused([&] { scatter({3, 99, 0}, {2, -5, 0}); },
                         "item 1 of the output has the index 3, but there are 3"));
  EXPECT_TRUE(
      is_refused([&] { scatter({0, 99, 1}, {2, -5, 0}); }, "item 0 of the output has the negative index -5"));
  EXPECT_TRUE(out.is_unwritten());

  // The bad index is one that nothing uses.
  scatter({0, 99, 2}, {2, -5, 0});
  EXPECT_EQ(out.read().front(), 7);
  EXPECT_EQ(out.read().back(), 8);
}

TEST_F(CheckedMode, FindsTheFirstBadOffset) {
  const buffer<int> in{1, 2, 3, 4, 5, 6};
  const auto out = buffer<int>::unwritten(3);
  const auto refuses = [&](const buffer<int>& offsets, const char* cause) {
    const auto by = [&](const auto& segments) {
      return is_refused([&] { lanefold::segmented_reduce(backend(), in.data(), segments, out.data(), 6); },
                        cause);
    };
    EXPECT_TRUE(by(offset_segments(offsets.data(), 3)));
    EXPECT_TRUE(by(range_segments(offsets.data(), offsets.data() + 1, 3)));
  };
  refuses({0, 5, 2, 1}, "segment 1 ends at 2, before it begins at 5");
  refuses({0, 2, 6, 7}, "segment 2 has the offset 7, but there are 6 items");
  refuses({-1, 2, 4, 9}, "segment 0 has the offset -1,");
  EXPECT_TRUE(out.is_unwritten());

  const buffer<int> right{0, 2, 2, 6};
  lanefold::segmented_reduce(backend(), in.data(), offset_segments(right.data(), 3), out.data(), 6);
  EXPECT_TRUE(holds(out, {3, 0, 18}));
}

TEST_F(CheckedMode, FindsEdgesOutOfOrder) {
  const buffer<float> in{1, 2};
  const buffer<std::int64_t> count{2};
  const auto out = buffer<float>::unwritten(2);
  const auto refuses = [&](const buffer<double>& edges, const char* cause) {
    return is_refused(
        [&] {
          lanefold::histogram(backend(), in.data(), bin_edges(edges.data(), 2), reverse_iterator(out.end()),
                              future_count(count.data(), 2));
        },
        cause);
  };
  EXPECT_TRUE(refuses({0, 3, 2}, "bin 1 ends before it begins"));
  EXPECT_TRUE(refuses({std::numeric_limits<double>::quiet_NaN(), 1, 2}, "bin 0 "));
  if constexpr (!detail::enqueues_work<tested_backend>()) {
    const scoped_variable unchecked("LANEFOLD_CHECK", "0");
    EXPECT_TRUE(refuses({0, 3, 2}, "bin 1 ends before it begins"));
  }
  EXPECT_TRUE(out.is_unwritten());
}

}  // namespace
}  // namespace lanefold::test
