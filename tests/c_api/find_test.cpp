// Searches that stop early, extrema in segments, and the shuffle iterator.
#include <cstdint>
#include <vector>

#include "c_api/support/backend_test.hpp"

namespace lanefold::test {
namespace {

using std::int32_t;
using std::int64_t;
using std::vector;

static_assert(LANEFOLD_VERSION == LANEFOLD_TEST_VERSION);

LANEFOLD_BACKEND_SUITE(Find);

TEST_P(Find, AShuffleIsSearchedUpToItsLength) {
  const jit::shuffle_iterator order;
  const jit::buffer<int32_t> out_index, out_found;
  const jit::plan search = jit::build_find_if(target(), order, out_index, jit::logical_not{}, {out_found});
  const auto index = blank<int32_t>(1);
  const auto is_found = blank<int32_t>(1);
  const auto run = [&](int64_t length, int64_t count) {
    search.compute(count, {order.bind(length, 42), out_index.bind(index), out_found.bind(is_found)});
    return vector{index.front(), is_found.front()};
  };
  EXPECT_EQ(run(8, 8), (vector{2, 1}));
  EXPECT_EQ(run(8, 1), (vector{1, 0}));
  EXPECT_TRUE(throws([&] { run(8, 9); }, error_code::invalid, {"too short"}));
  EXPECT_TRUE(throws([&] { run(-1, 0); }, error_code::invalid, {"negative length"}));
}

TEST_P(Find, IsSortedTellsWhereTheOrderEnds) {
  const jit::buffer<int32_t> in, out, out_index;
  const auto is_sorted = blank<int32_t>(1);
  const auto index = blank<int32_t>(1);
  jit::build_is_sorted(target(), in, out, jit::greater{}, {out_index})
      .compute(5, {in.bind(upload<int32_t>({9, 7, 7, 8, 1})), out.bind(is_sorted), out_index.bind(index)});
  EXPECT_EQ((vector{is_sorted.front(), index.front()}), (vector{0, 3}));
}

TEST_P(Find, ExtremaOfRangesCountFromTheirBegins) {
  const jit::buffer<int32_t> in, begins, ends, out_indices;
  const jit::size segment_count;
  const auto indices = blank<int32_t>(2);
  jit::build_segmented_arg_max(target(), in, jit::range_segments(begins, ends, segment_count),
                               jit::discard_iterator<int32_t>(), out_indices, jit::greater{})
      .compute(5, {in.bind(upload<int32_t>({4, 2, 2, 9, 1})), begins.bind(upload<int32_t>({2, 0})),
                   ends.bind(upload<int32_t>({5, 3})), segment_count.bind(2), out_indices.bind(indices)});
  EXPECT_EQ(indices.read(), (vector{2, 1}));
}

}  // namespace
}  // namespace lanefold::test
