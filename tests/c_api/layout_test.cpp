// Layouts in run-time plans. The random trees of the property tests hold some too.
#include <cstdint>
#include <tuple>
#include <vector>

#include "c_api/support/backend_test.hpp"

namespace lanefold::test {
namespace {

LANEFOLD_BACKEND_SUITE(Layouts);

std::vector<std::int32_t> numbers_below(std::int64_t count) {
  return tabulate(count, [](std::int64_t index) { return static_cast<std::int32_t>(index); });
}

TEST_P(Layouts, OnePlanTakesAnyStridesWhateverItsHint) {
  const jit::buffer<std::int32_t> in, out;
  const jit::layout_iterator<2> matrix(in, /*is_transposed=*/true);
  const jit::plan copy = jit::build_transform(target(), matrix, out, jit::identity{});
  constexpr std::int64_t rows = 70, columns = 131;
  const auto items = upload(numbers_below(rows * columns));

  const auto expect_copy = [&](std::int64_t first, std::int64_t down, std::int64_t across,
                               std::int64_t count) {
    const auto copied = blank<std::int32_t>(count);
    copy.compute(count,
                 {in.bind(items), matrix.bind({rows, columns}, {down, across}, first), out.bind(copied)});
    const auto position = [&](std::int64_t index) {
      return static_cast<std::int32_t>(first + index / columns * down + index % columns * across);
    };
    EXPECT_TRUE(same_items(copied.read(), tabulate(count, position))) << down << ", " << across;
  };
  expect_copy(0, 1, rows, rows * columns);
  expect_copy(0, 1, rows, rows * columns - 3);
  expect_copy(rows - 1, -1, rows, rows * columns);
  expect_copy(0, columns, 1, rows * columns);
  expect_copy(5, 0, 1, rows * columns);
  expect_copy(5, 1, 0, rows * columns);
}

TEST_P(Layouts, AreCheckedAtTheCall) {
  const jit::buffer<std::int32_t> memory;
  const jit::layout_iterator<2> in(memory), out(memory);
  const jit::plan copy = jit::build_transform(target(), in, out, jit::identity{});
  const auto items = upload(numbers_below(8));
  const auto left = in.bind({2, 2}, {4, 1});
  const auto refuses = [&](const auto& written, phrases cause) {
    return throws([&] { copy.compute(4, {memory.bind(items), left, written}); }, error_code::invalid, cause);
  };
  EXPECT_TRUE(refuses(out.bind({2, 2}, {4, 1}, 3), {"from 3 to 8", "holds 8 items"}));
  EXPECT_TRUE(refuses(out.bind({2, 2}, {-4, 1}, 2), {"from -2 to 3"}));
  EXPECT_TRUE(refuses(out.bind({2, -2}, {4, 1}, 2), {"negative extent"}));
  EXPECT_TRUE(refuses(out.bind({1, 2}, {4, 1}, 2), {"too short"}));
  EXPECT_TRUE(refuses(out.bind({2, 2}, {4, 1}, 1), {"overlaps the input"}));
  EXPECT_TRUE(refuses(out.bind({2, 2}, {0, 1}, 2), {"its items may overlap"}));

  copy.compute(4, {memory.bind(items), left, out.bind({2, 2}, {4, 1}, 2)});
  EXPECT_EQ(items.read(), (std::vector{0, 1, 0, 1, 4, 5, 4, 5}));
}

TEST(LayoutDescription, NeedsABufferAndARankWithinTheLimit) {
  const jit::buffer<std::int32_t> memory;
  const auto building = [&](const jit::iterator& items) {
    return [=] { std::ignore = jit::build_reduce({jit::backend::host}, items, memory); };
  };
  const jit::layout_iterator<2> of_reverse{jit::reverse_iterator(memory)};
  EXPECT_TRUE(throws(building(of_reverse), error_code::invalid, {"only to a buffer"}));
  EXPECT_TRUE(throws(building(jit::layout_iterator<65>(memory)), error_code::unsupported, {"rank", "64"}));
}

}  // namespace
}  // namespace lanefold::test
