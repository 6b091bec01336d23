// Calls that could go wrong in silence give the right value or a refusal. tests/templates covers their
// kernels, and this their glue.
#include <array>
#include <cstdint>
#include <limits>
#include <vector>

#include "c_api/support/backend_test.hpp"

namespace lanefold::test {
namespace {

using std::int32_t;
using std::int64_t;
using std::uint8_t;
using std::vector;

LANEFOLD_BACKEND_SUITE(SafeDefaults);

TEST_P(SafeDefaults, AnyByteButZeroIsTrueInItemsAndFields) {
  struct marked {
    int32_t number;
    std::array<bool, 4> marks;
  };
  const jit::buffer<uint8_t> flags(jit::scalar_type(jit::scalar::boolean));
  const jit::buffer<int64_t> records(
      jit::struct_type<marked>("marked", {{"number", &marked::number}, {"marks", &marked::marks}}));
  const jit::buffer<int32_t> out;
  const jit::op add =
      jit::make_op<int32_t>("[](bool flag, marked m) { return m.number + flag + m.marks[3]; }");
  const auto sums = blank<int32_t>(3);
  jit::build_transform(target(), {flags, records}, out, add)
      .compute(3, {flags.bind(upload<uint8_t>({255, 2, 0})),
                   records.bind(upload<int64_t>({10, (int64_t{64} << 56) + 20, (int64_t{3} << 56) + 30})),
                   out.bind(sums)});
  EXPECT_EQ(sums.read(), (vector{11, 22, 31}));
}

TEST_P(SafeDefaults, AnyByteButZeroIsTrueInConstants) {
  const jit::constant_iterator<uint8_t> truth(jit::scalar_type(jit::scalar::boolean));
  const jit::buffer<int32_t> out;
  const auto sum = blank<int32_t>(1);
  jit::build_reduce(target(), truth, out, jit::plus{}, truth).compute(5, {truth.bind(254), out.bind(sum)});
  EXPECT_EQ(sum.front(), 6);
}

TEST_P(SafeDefaults, ALogicalScanIsZeroOrOneFromTheFirstItemOn) {
  const jit::buffer<int32_t> items;
  const auto values = upload<int32_t>({256, 7, 0});
  jit::build_inclusive_scan(target(), items, items, jit::logical_and{}).compute(3, {items.bind(values)});
  EXPECT_EQ(values.read(), (vector{1, 1, 0}));
}

TEST_P(SafeDefaults, ASumDoesNotWrapOnItsWayToAFunction) {
  const jit::buffer<uint8_t> in;
  const jit::buffer<int32_t> out;
  const jit::iterator halves =
      jit::transform_output_iterator(out, jit::make_op<int32_t>("[](int x) { return x / 2; }"));
  const auto sums = blank<int32_t>(3);
  jit::build_inclusive_scan(target(), in, halves)
      .compute(3, {in.bind(upload<uint8_t>({200, 200, 200})), out.bind(sums)});
  EXPECT_EQ(sums.read(), (vector{100, 200, 300}));
}

TEST_P(SafeDefaults, BuiltInsThatAreNotAssociativeAreRefused) {
  const jit::buffer<int32_t> in, out;
  EXPECT_TRUE(throws([&] { (void)jit::build_reduce(target(), in, out, jit::minus{}); }, error_code::invalid,
                     {"minus", "not associative"}));
  EXPECT_TRUE(throws([&] { (void)jit::build_inclusive_scan(target(), in, out, jit::equal_to{}); },
                     error_code::invalid, {"equal_to", "not associative"}));
}

TEST_P(SafeDefaults, ASortThatWouldNarrowIsRefused) {
  const jit::buffer<int64_t> keys, values;
  const jit::buffer<int32_t> out_keys, out;
  EXPECT_TRUE(throws([&] { (void)jit::build_radix_sort_by_key(target(), keys, values, out_keys, out); },
                     error_code::invalid, {"narrow its keys"}));
  EXPECT_TRUE(throws([&] { (void)jit::build_merge_sort_by_key(target(), keys, values, keys, out); },
                     error_code::invalid, {"narrow its values"}));
}

TEST_P(SafeDefaults, AnArgSortRefusesIndicesThatDoNotFit) {
  const jit::buffer<int32_t> in;
  const jit::buffer<uint8_t> out;
  const jit::plan sort = jit::build_arg_sort(target(), in, out);
  const auto items = upload(vector<int32_t>(257));
  const auto indices = blank<uint8_t>(257);
  EXPECT_TRUE(throws([&] { sort.compute(257, {in.bind(items), out.bind(indices)}); }, error_code::invalid,
                     {"257 items", "do not fit"}));
  EXPECT_TRUE(indices.is_untouched());
  sort.compute(256, {in.bind(items), out.bind(indices)});
  EXPECT_EQ(indices.read()[254], 254);
}

}  // namespace
}  // namespace lanefold::test
