// Seeded property tests: any tree of iterators gives what a serial loop gives over the same values.
#include <gtest/gtest.h>

#include <algorithm>
#include <climits>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "support/checks.hpp"
#include "support/counts.hpp"
#include "support/items.hpp"
#include "support/iterator_trees.hpp"

namespace lanefold::test {
namespace {

// Each shape costs compile time, so only the long build has many.
#if defined(LANEFOLD_TEST_MANY_TREES)
constexpr std::uint64_t tree_shapes = 10 * node_kinds;
#else
constexpr std::uint64_t tree_shapes = node_kinds;
#endif

constexpr int draws_per_shape = 12;

// An affine map in one unsigned integer: the high half is the scale, made odd, and the low half the shift.
template <class T>
struct compose_halves {
  LANEFOLD_HOST_DEVICE T operator()(T left, T right) const {
    constexpr int half = sizeof(T) * CHAR_BIT / 2;
    constexpr std::uint64_t low_half = (std::uint64_t{1} << half) - 1;
    const std::uint64_t scale = right >> half | 1;
    return static_cast<T>(((left >> half | 1) * scale) << half | ((scale * left + right) & low_half));
  }
};

// Mostly near the border of a tile or of a warp's share.
std::int64_t draw_count(tree_grower& grower, int item_bytes) {
  const std::int64_t tile = scan_tile(item_bytes);
  const std::int64_t unit = tile >> grower.draw_below(4);
  const std::int64_t units =
      grower.draw_below(std::min<std::int64_t>(many_tiles(item_bytes) / tile / 2, 7) + 1);
  return std::max(units * unit + grower.draw_below(37) - 18, 1 + grower.draw_below(20));
}

template <std::uint64_t Shape>
void expect_trees_to_match_the_serial_loop(int draw) {
  using item = std::tuple_element_t<scramble(Shape) % 4,
                                    std::tuple<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>>;
  constexpr std::uint64_t out_shape = Shape + Shape / node_kinds + 6 * node_kinds + 1;
  constexpr compose_halves<item> op;

  tree_grower grower((run_seed() * tree_shapes + Shape) * draws_per_shape + draw);
  const std::int64_t count = draw_count(grower, sizeof(item));
  SCOPED_TRACE(testing::Message() << "shape " << Shape << ", draw " << draw << ", " << count << " items");
  const std::vector items = random_integers<item>(count, grower.draw());
  const auto init = static_cast<item>(grower.draw());
  const std::vector narrow_prefixes = serial_prefixes(items, op, init);
  const numbers values(items.begin(), items.end());
  const numbers prefixes(narrow_prefixes.begin(), narrow_prefixes.end());

  const auto in = grower.input<item, Shape, 3>(values);
  const auto out = grower.output<item, out_shape, 2>(count);
  lanefold::transform(backend(), in, out.iterator, count, identity{});
  EXPECT_TRUE(same_items(out.read(), values));

  if constexpr (Shape % 2 == 0) {
    lanefold::inclusive_scan(backend(), in, out.iterator, count, op, init);
    EXPECT_TRUE(same_items(out.read(), without_first(prefixes)));
  } else {
    lanefold::exclusive_scan(backend(), in, out.iterator, count, op, init);
    EXPECT_TRUE(same_items(out.read(), without_last(prefixes)));
  }

  const auto fold = grower.output<item, out_shape, 2>(1);
  lanefold::reduce(backend(), in, fold.iterator, count, op, init);
  EXPECT_TRUE(same_items(fold.read(), {prefixes.back()}));
}

template <std::uint64_t... Shapes>
void expect_every_shape_to_match(int draw, std::integer_sequence<std::uint64_t, Shapes...>) {
  (expect_trees_to_match_the_serial_loop<Shapes>(draw), ...);
}

using IteratorTrees = backend_test;

TEST_F(IteratorTrees, MatchTheSerialLoop) {
  for (int draw = 0; draw < draws_per_shape; ++draw) {
    expect_every_shape_to_match(draw, std::make_integer_sequence<std::uint64_t, tree_shapes>{});
  }
}

}  // namespace
}  // namespace lanefold::test
