// What only run-time plans add to merges, set operations, repeats and batched copies: lengths, and type
// rules.
#include <cstdint>
#include <tuple>
#include <vector>

#include "c_api/support/backend_test.hpp"

namespace lanefold::test {
namespace {

using std::int32_t;
using std::int64_t;
using std::vector;

LANEFOLD_BACKEND_SUITE(Merge);

TEST_P(Merge, TakesItsLengthsFromEachCall) {
  const jit::buffer<int32_t> a_keys, b_keys, out_keys, b, out;
  const jit::counting_iterator<int32_t> a;
  const jit::size a_count, b_count;
  const jit::plan merge = jit::build_merge_by_key(target(), a_keys, a, a_count, b_keys, b, b_count, out_keys,
                                                  out, jit::greater{});
  const auto left = upload<int32_t>({9, 5, 5}), right = upload<int32_t>({7, 5}),
             values = upload<int32_t>({-1, -2});
  const auto merged_keys = blank<int32_t>(5), merged = blank<int32_t>(5);
  const auto run = [&](int64_t count, int64_t of_a, int64_t of_b) {
    merge.compute(count, {a_keys.bind(left), a.bind(0), a_count.bind(of_a), b_keys.bind(right),
                          b.bind(values), b_count.bind(of_b), out_keys.bind(merged_keys), out.bind(merged)});
  };
  EXPECT_TRUE(throws([&] { run(4, 3, 2); }, error_code::invalid, {"the count is 4", "have 3 and 2 items"}));
  EXPECT_TRUE(throws([&] { run(5, 2, 3); }, error_code::invalid, {"holds 2 items", "needs 3"}));
  EXPECT_TRUE(merged.is_untouched());
  run(5, 3, 2);
  EXPECT_EQ(merged_keys.read(), (vector{9, 7, 5, 5, 5}));
  EXPECT_EQ(merged.read(), (vector{0, -1, 1, 2, -2}));

  const auto of_two_types = [&] {
    std::ignore = jit::build_merge(target(), a_keys, a_count, jit::buffer<float>(), b_count, out);
  };
  EXPECT_TRUE(throws(of_two_types, error_code::invalid, {"items of one type"}));
}

TEST_P(Merge, SetOperationCountsResultsThatDoNotFit) {
  const jit::buffer<int32_t> a, b, out, out_count;
  const jit::size a_count, b_count;
  const jit::plan plan =
      jit::build_set_symmetric_difference(target(), a, a_count, b, b_count, out, out_count);
  const auto left = upload<int32_t>({1, 2, 2, 4}), right = upload<int32_t>({2, 3, 4, 5});
  const auto results = blank<int32_t>(3), count = blank<int32_t>(1);
  plan.compute(8, {a.bind(left), a_count.bind(4), b.bind(right), b_count.bind(4), out.bind(results),
                   out_count.bind(count)});
  EXPECT_EQ(results.read(), (vector{1, 2, 3}));
  EXPECT_EQ(count.front(), 4);
}

// A plan's kernel goes on after a fault, so this shows that it keeps within the output.
TEST_P(Merge, RepeatSurvivesBadCounts) {
  const jit::buffer<int32_t> in, out;
  const jit::buffer<int64_t> counts;
  const jit::size in_count;
  const jit::plan repeat = jit::build_repeat(target(), in, counts, in_count, out);
  const auto items = upload<int32_t>({7, 8, 9});
  const auto run = [&](const vector<int64_t>& list, const array<int32_t>& results) {
    const auto given = upload(list);
    repeat.compute(std::ssize(results),
                   {in.bind(items), counts.bind(given), in_count.bind(3), out.bind(results)}, {.wait = true});
  };
  const auto many = blank<int32_t>(40'000), few = blank<int32_t>(3);
  EXPECT_TRUE(
      throws([&] { run({INT64_MAX, INT64_MAX, 40'002}, many); }, error_code::invalid, {"size is 40000"}));
  EXPECT_TRUE(throws([&] { run({2, 50'000, 2}, few); }, error_code::invalid, {"add up to 50004"}));
  EXPECT_TRUE(
      throws([&] { run({4, -1, 0}, few); }, error_code::invalid, {"item 1 has the negative count -1"}));
  std::ignore = many.read();
  run({1, 0, 2}, few);
  EXPECT_EQ(few.read(), (vector{7, 9, 9}));
}

TEST_P(Merge, BatchedCopyFollowsPointers) {
  const jit::buffer<int32_t*> sources, destinations;
  const jit::buffer<int32_t> counts;
  const jit::plan copy = jit::build_batched_copy(target(), sources, destinations, counts);
  const auto items = upload<int32_t>({1, 2, 3, 4, 5, 6, 7}), lengths = upload<int32_t>({5, 2});
  const auto out = blank<int32_t>(7);
  const auto from = upload<int32_t*>({items.data(), items.data() + 5});
  const auto to = upload<int32_t*>({out.data() + 2, out.data()});
  copy.compute(2, {sources.bind(from), destinations.bind(to), counts.bind(lengths)});
  EXPECT_EQ(out.read(), (vector{6, 7, 1, 2, 3, 4, 5}));

  const auto without_pointers = [&] {
    std::ignore = jit::build_batched_copy(target(), counts, destinations, counts);
  };
  EXPECT_TRUE(throws(without_pointers, error_code::invalid, {"`sources` must be pointers"}));
}

}  // namespace
}  // namespace lanefold::test
