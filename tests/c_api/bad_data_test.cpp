// A plan that was built with no checked mode reports bad data to a call that waits, and stays usable.
#include <cstdint>
#include <vector>

#include "c_api/support/backend_test.hpp"

namespace lanefold::test {
namespace {

LANEFOLD_BACKEND_SUITE(BadData);

TEST_P(BadData, AScatterLeavesOutWhatIsOutOfRange) {
  const jit::buffer<std::int32_t> in;
  const jit::buffer<std::int32_t> indices;
  const jit::buffer<std::int32_t> out;
  const jit::plan scatter =
      jit::build_transform(target(), in, jit::permutation_iterator(out, indices), jit::identity{});
  const auto results = blank<std::int32_t>(2);
  const auto items = upload<std::int32_t>({7, 8});
  const auto run = [&](const std::vector<std::int32_t>& chosen) {
    scatter.compute(2, {in.bind(items), indices.bind(upload(chosen)), out.bind(results)}, {.wait = true});
  };
  EXPECT_TRUE(throws([&] { run({2, 2}); }, error_code::invalid, {"has the index 2, but there are 2 values"}));
  EXPECT_TRUE(results.is_untouched());
  run({1, 0});
  EXPECT_EQ(results.read(), (std::vector<std::int32_t>{8, 7}));
  run({0, 0});
  EXPECT_EQ(results.read(), (std::vector<std::int32_t>{8, 7}));
  run({1, 1});
  EXPECT_EQ(results.read(), (std::vector<std::int32_t>{8, 8}));
}

TEST_P(BadData, AScanIsRefusedIfItsOutputRepeatsAnIndex) {
  const jit::buffer<std::int32_t> in;
  const jit::buffer<std::int32_t> indices;
  const jit::buffer<std::int32_t> out;
  const jit::plan scan = jit::build_inclusive_scan(target(), in, jit::permutation_iterator(out, indices));
  const auto results = blank<std::int32_t>(3);
  const auto items = upload<std::int32_t>({1, 2, 4});
  const auto run = [&](const std::vector<std::int32_t>& chosen) {
    scan.compute(3, {in.bind(items), indices.bind(upload(chosen)), out.bind(results)}, {.wait = true});
  };
  EXPECT_TRUE(throws([&] { run({2, 0, 2}); }, error_code::invalid, {"items 0 and 2", "the index 2"}));
  EXPECT_TRUE(results.is_untouched());
  run({2, 0, 1});
  EXPECT_EQ(results.read(), (std::vector<std::int32_t>{3, 7, 1}));
}

TEST_P(BadData, AnArgSortIsRefusedIfItsIndicesDoNotFit) {
  const jit::buffer<std::int32_t> in;
  const jit::buffer<std::uint8_t> out;
  const jit::plan sort = jit::build_arg_sort(target(), in, out);
  const auto items = upload(std::vector<std::int32_t>(300));
  const auto results = blank<std::uint8_t>(300);
  const auto run = [&] { sort.compute(300, {in.bind(items), out.bind(results)}); };
  EXPECT_TRUE(throws(run, error_code::invalid, {"the indices of 300 items do not fit"}));
  EXPECT_TRUE(results.is_untouched());
}

}  // namespace
}  // namespace lanefold::test
