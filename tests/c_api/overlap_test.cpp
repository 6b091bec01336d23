// Overlap that only shows through iterators, or through an op's state.
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "c_api/support/backend_test.hpp"

namespace lanefold::test {
namespace {

LANEFOLD_BACKEND_SUITE(Overlap);

testing::AssertionResult is_overlap(const std::function<void()>& call, std::string_view other = "the input") {
  return throws(call, error_code::invalid, {"overlaps", other});
}

TEST_P(Overlap, PermutationsOfOneBufferMustBeTheSame) {
  const jit::buffer<int> from, to, from_indices, to_indices;
  const jit::plan plan = jit::build_transform(target(), {jit::permutation_iterator(from, from_indices)},
                                              jit::permutation_iterator(to, to_indices), jit::negate{});
  const auto items = upload<int>({1, 2, 3, 4});
  const auto some = upload<int>({1, 0});
  const auto others = upload<int>({0, 1});
  const std::span<int> all = items;
  const auto run = [&](std::span<int> read, std::span<int> written, std::span<int> indices) {
    plan.compute(2, {from.bind(read), from_indices.bind(some), to.bind(written), to_indices.bind(indices)});
  };
  EXPECT_TRUE(is_overlap([&] { run(all, all, others); }));
  EXPECT_TRUE(is_overlap([&] { run(all, all.last(2), some); }));
  EXPECT_TRUE(is_overlap([&] { run(all, others, others); }, "the indices of the output"));
  run(all, all, some);
  run(all.first(2), all.last(2), others);
  EXPECT_EQ(items.read(), (std::vector{-1, -2, 2, 1}));
}

TEST_P(Overlap, StridesMayInterleaveButNotMeet) {
  const jit::buffer<int> from, to;
  const jit::strided_iterator read(from), written(to);
  const jit::plan plan =
      jit::build_transform(target(), {read}, jit::reverse_iterator(written), jit::negate{});
  const auto items = upload<int>({1, 2, 3, 4, 5, 6});
  const std::span<int> all = items;
  const auto run = [&](int read_stride, std::span<int> output) {
    plan.compute(3, {from.bind(all), read.bind(read_stride), to.bind(output), written.bind(2)});
  };
  EXPECT_TRUE(is_overlap([&] { run(2, all); }));
  EXPECT_TRUE(is_overlap([&] { run(1, all.subspan(1)); }));
  run(2, all.subspan(1));
  EXPECT_EQ(items.read(), (std::vector{1, -5, 3, -3, 5, -1}));
}

TEST_P(Overlap, AnOpsTableStaysOutOfTheOutput) {
  struct table {
    const int* begin;
    const int* end;
  };
  const jit::stateful_op<table> backwards(
      {.entry = "[](table all, int i) { return all.end[-1 - i]; }", .result = jit::type_of<int>()},
      jit::struct_type<table>("table", {{"begin", &table::begin}, {"end", &table::end}}));
  const jit::counting_iterator<int> indices;
  const jit::buffer<int> out;
  const jit::plan plan = jit::build_transform(target(), {indices}, out, backwards);
  const auto items = upload<int>({1, 2, 0, 0});
  const std::span<int> all = items;
  const auto run = [&](std::span<int> output) {
    plan.compute(2, {indices.bind(0), out.bind(output), backwards.bind({all.data(), all.data() + 2})});
  };
  EXPECT_TRUE(is_overlap([&] { run(all); }, "an op's state"));
  run(all.last(2));
  EXPECT_EQ(items.read(), (std::vector{1, 2, 2, 1}));
}

TEST_P(Overlap, UniqueInPlaceMustStoreItsKeysUnchanged) {
  const jit::buffer<int> in, count;
  const jit::buffer<float> out;
  const jit::plan plan = jit::build_unique(target(), in, out, count);
  const auto items = upload<int>({1, 1, 2});
  const auto total = blank<int>(1);
  const std::span<int> all = items;
  EXPECT_TRUE(is_overlap(
      [&] {
        plan.compute(3, {in.bind(all), out.bind_bytes(all.data(), all.size_bytes()), count.bind(total)});
      },
      "unchanged"));
}

}  // namespace
}  // namespace lanefold::test
