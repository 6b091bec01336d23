// Overlap that only shows through iterators, or through an op's state.
#include <algorithm>
#include <functional>
#include <numeric>
#include <span>
#include <string_view>
#include <vector>

#if LANEFOLD_TEST_HAS_CUDA
#include <cuda_runtime_api.h>
#endif

#include "c_api/support/backend_test.hpp"
#include "support/counting_allocator.hpp"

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

// It cannot be told from a range that ends where the second table begins.
struct two_tables {
  const int* first;
  const int* second;
};

jit::stateful_op<two_tables> op_on_two_tables(const char* entry, const jit::type& result) {
  const jit::type state = jit::struct_type<two_tables>(
      "two_tables", {{"first", &two_tables::first}, {"second", &two_tables::second}});
  return jit::stateful_op<two_tables>({.entry = entry, .result = result}, state);
}

// The first table holds the last index of the second.
constexpr const char* mirror_entry = "[](two_tables t, int i) { return t.second[*t.first - i]; }";
constexpr int mirrored_items = 20'000;

std::vector<int> last_index_and_steps(int count) {
  std::vector<int> items(count + 1, count - 1);
  std::iota(items.begin() + 1, items.end(), 0);
  return items;
}

TEST_P(Overlap, AnOpSeesTheOldItemsOfAnOutputWhereARangeCouldEnd) {
  const auto mirror = op_on_two_tables(mirror_entry, jit::type_of<int>());
  const jit::buffer<int> memory;
  const jit::strided_iterator out(memory);
  const jit::counting_iterator<int> indices;
  const jit::plan plan = jit::build_transform(target(), {indices}, out, mirror);

  std::vector<backend_bytes> blocks;
  counting_allocator counter(
      [&](std::size_t bytes) { return blocks.emplace_back(target().backend, bytes, 0).data(); });
  const lf_allocator lender{sizeof lender, 0, counting_allocator::allocate, counting_allocator::deallocate,
                            &counter};
  for (const int stride : {1, 2}) {
    std::vector<int> expected = last_index_and_steps(mirrored_items);
    const auto items = upload<int>(expected);
    const std::span<int> all = items;
    const int count = mirrored_items / stride;
    plan.compute(
        count,
        {indices.bind(0), memory.bind(all.subspan(1)), out.bind(stride), mirror.bind({&all[0], &all[1]})},
        {.allocator = &lender});
    for (int index = 0; index < count; ++index) expected[1 + index * stride] = mirrored_items - 1 - index;
    EXPECT_EQ(items.read(), expected);
  }
  EXPECT_GT(counter.lent_bytes, 0U);
  EXPECT_TRUE(counter.has_all_back());
}

#if LANEFOLD_TEST_HAS_CUDA
TEST_P(Overlap, AGraphOwnsTheMemoryThatStandsInForAnOutput) {
  if (backend() != jit::backend::cuda) GTEST_SKIP() << "only CUDA has graphs";
  const auto mirror = op_on_two_tables(mirror_entry, jit::type_of<int>());
  const jit::buffer<int> memory;
  const jit::strided_iterator out(memory);
  const jit::counting_iterator<int> indices;
  const jit::plan plan = jit::build_transform(target(), {indices}, out, mirror);
  std::vector<int> expected = last_index_and_steps(mirrored_items);
  const auto items = upload<int>(expected);
  const std::span<int> all = items;

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal), cudaSuccess);
  plan.compute(mirrored_items,
               {indices.bind(0), memory.bind(all.subspan(1)), out.bind(1), mirror.bind({&all[0], &all[1]})},
               {.stream = cudaStreamPerThread});
  ASSERT_EQ(cudaStreamEndCapture(cudaStreamPerThread, &graph), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiate(&replay, graph, 0), cudaSuccess);
  for (int round = 0; round < 3; ++round) {
    ASSERT_EQ(cudaGraphLaunch(replay, cudaStreamPerThread), cudaSuccess);
    std::reverse(expected.begin() + 1, expected.end());
    EXPECT_EQ(items.read(), expected);
  }
  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(graph);
}
#endif

TEST_P(Overlap, APredicateSeesTheOldItemsOfPartsThatShareABuffer) {
  const auto mirrors_odd = op_on_two_tables(
      "[](two_tables t, int i) { return t.second[*t.first - i] % 2 != 0; }", jit::type_of<bool>());
  const jit::buffer<int> even_places, odd_places, out_count;
  const jit::strided_iterator out(even_places), rest(odd_places);
  const jit::counting_iterator<int> indices;
  const jit::plan plan = jit::build_partition(target(), indices, out, rest, out_count, mirrors_odd);
  const auto count = blank<int>(1);
  const auto partition = [&](int items_count, std::span<int> all, std::span<int> for_rest) {
    plan.compute(items_count,
                 {indices.bind(0), even_places.bind(all.subspan(1)), odd_places.bind(for_rest), out.bind(2),
                  rest.bind(2), out_count.bind(count), mirrors_odd.bind({&all[0], &all[1]})});
  };

  // The even indices mirror odd items, and the parts interleave. So the results are the indices in order.
  const std::vector<int> expected = last_index_and_steps(mirrored_items);
  std::vector<int> old_items = expected;
  for (int place = 1; place <= mirrored_items; ++place) old_items[place] = 1 - place % 2;
  const auto items = upload<int>(old_items);
  partition(mirrored_items, items, std::span<int>(items).subspan(2));
  EXPECT_EQ(items.read(), expected);

  // One item may have one place for whichever part gets it.
  const auto single = upload<int>({0, 8});
  partition(1, single, std::span<int>(single).subspan(1));
  EXPECT_EQ(single.read(), (std::vector{0, 0}));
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
