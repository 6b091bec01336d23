#include <cstdint>
#include <functional>
#include <tuple>
#include <vector>

#include "c_api/support/backend_test.hpp"
#include "c_api/support/interval.hpp"

namespace lanefold::test {
namespace {

using std::int32_t;
using std::int64_t;
using std::vector;

LANEFOLD_BACKEND_SUITE(Reduce);

TEST_P(Reduce, JoinsOnlyNeighboursAndInOrderWhateverScratchHolds) {
  const jit::buffer<interval> in, out;
  const auto join = join_intervals();
  const jit::plan reduce = jit::build_reduce(target(), in, out, join);
  for (const int64_t count : deep_counts(sizeof(interval))) {
    const auto items = upload(unit_intervals(count), count % 4);
    const auto whole = blank<interval>(1);
    const auto violated = upload<int32_t>({0});
    const auto scratch = blank<std::byte>(static_cast<int64_t>(reduce.scratch_bytes(count)), count % 16);
    reduce.compute(count, {in.bind(items), out.bind(whole), join.bind(violated.data())},
                   {.scratch = scratch});
    ASSERT_EQ(whole.front(), (interval{0, static_cast<int32_t>(count)}));
    ASSERT_EQ(violated.front(), 0) << count;
    std::ignore = scratch.read();  // Checks its guards.
  }
}

TEST_P(Reduce, FoldsAFutureInitThatLiesInTheOutputOnceAndOnTheLeft) {
  const jit::buffer<interval> in, carry;
  const auto join = join_intervals();
  const jit::plan reduce = jit::build_reduce(target(), in, carry, join, carry);
  const auto whole = upload<interval>({{0, 7}});
  const auto violated = upload<int32_t>({0});
  int32_t end = 7;
  for (const int64_t count : border_counts(sizeof(interval))) {
    const auto items = upload(unit_intervals(count, end));
    reduce.compute(count, {in.bind(items), carry.bind(whole), join.bind(violated.data())});
    reduce.compute(0, {in.bind(nullptr, 0), carry.bind(whole), join.bind(violated.data())});
    end += static_cast<int32_t>(count);
    ASSERT_EQ(whole.front(), (interval{0, end}));
    ASSERT_EQ(violated.front(), 0) << count;
  }
}

TEST_P(Reduce, AddsAValueInitOnceEvenToNoItems) {
  const jit::buffer<int32_t> in, out;
  const jit::value<int32_t> init;
  const jit::plan reduce = jit::build_reduce(target(), in, out, jit::plus{}, init);
  const auto sum = blank<int32_t>(1);
  reduce.compute(0, {in.bind(nullptr, 0), out.bind(sum), init.bind(7)});
  EXPECT_EQ(sum.front(), 7);
  reduce.compute(100'000, {in.bind(upload(vector<int32_t>(100'000, 1))), out.bind(sum), init.bind(7)});
  EXPECT_EQ(sum.front(), 100'007);

  for (const int64_t count : deep_counts(sizeof(int32_t))) {
    const auto values = random_items<int32_t>(count);
    reduce.compute(count, {in.bind(upload(values, count % 4)), out.bind(sum), init.bind(-3)});
    ASSERT_EQ(sum.front(), fold_serially(values, std::plus{}, -3).total) << count;
  }
}

TEST_P(Reduce, CountsEachItemOnceWithAnOpMarkedCommutative) {
  const jit::buffer<std::uint32_t> in, out;
  const jit::op add = jit::make_op({.entry = "[](uint32_t a, uint32_t b) { return a + b + 1; }",
                                    .result = jit::type_of<std::uint32_t>(),
                                    .commutative = true});
  const jit::plan reduce = jit::build_reduce(target(), in, out, add);
  for (const int64_t count : border_counts(sizeof(std::uint32_t))) {
    const auto values = random_items<std::uint32_t>(count);
    const auto sum = blank<std::uint32_t>(1);
    reduce.compute(count, {in.bind(upload(values, count % 4)), out.bind(sum)});
    ASSERT_EQ(sum.front(), fold_serially(values, [](auto a, auto b) { return a + b + 1; }).total) << count;
  }
}

}  // namespace
}  // namespace lanefold::test
