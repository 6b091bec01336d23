// Selects, partitions and uniques, and the counts that they leave for later calls.
#include <cstdint>
#include <functional>
#include <span>
#include <tuple>
#include <vector>

#include "c_api/support/backend_test.hpp"
#include "c_api/support/interval.hpp"
#include "c_api/support/runs.hpp"

namespace lanefold::test {
namespace {

using std::int32_t;
using std::int64_t;
using std::uint8_t;
using std::vector;

LANEFOLD_BACKEND_SUITE(Selection);
LANEFOLD_BACKEND_SUITE(FutureCount);

jit::stateful_op<int32_t> is_below() {
  return jit::make_stateful_op<bool, int32_t>("[](int limit, int x) { return x < limit; }");
}

struct select_below {
  jit::buffer<int32_t> in, out, out_count;
  jit::stateful_op<int32_t> limit = is_below();
  jit::plan plan = jit::build_select(BackendTest::target(), in, out, out_count, limit);

  void operator()(std::span<int32_t> from, std::span<int32_t> to, std::span<int32_t> count, int32_t below,
                  const jit::call_options& options = {}) const {
    plan.compute(std::ssize(from), {in.bind(from), out.bind(to), out_count.bind(count), limit.bind(below)},
                 options);
  }
};

TEST_P(Selection, CountsTheResultsThatDoNotFit) {
  const select_below select;
  const int64_t count = several_tiles();
  const vector<int32_t> values = random_items<int32_t>(count);
  const vector<int32_t> expected = those_where(values, [](int32_t x) { return x < 60; });
  const auto scratch = blank<std::byte>(static_cast<int64_t>(select.plan.scratch_bytes(count)), 5);
  for (const int64_t room :
       {std::ssize(expected), std::ssize(expected) - 1, count / 4, int64_t{1}, int64_t{0}}) {
    const auto kept = blank<int32_t>(room, 1), kept_count = blank<int32_t>(1);
    select(upload(values), kept, kept_count, 60, {.scratch = scratch});
    EXPECT_EQ(kept_count.front(), std::ssize(expected));
    EXPECT_TRUE(same_items(kept.read(), first_of(expected, room)));
  }
  std::ignore = scratch.read();  // Checks its guards.
}

TEST_P(Selection, WorksExactlyInPlaceAndRefusesOtherOverlap) {
  const select_below select;
  const auto values = upload<int32_t>({9, 1, 8, 2, 3});
  const auto kept_count = blank<int32_t>(1);
  const std::span<int32_t> all = values;
  EXPECT_TRUE(throws([&] { select(all, all.subspan(1), kept_count, 5); }, error_code::invalid,
                     {"the output overlaps the input"}));
  EXPECT_TRUE(
      throws([&] { select(all, {}, all.last(1), 5); }, error_code::invalid, {"counts overlaps the input"}));
  EXPECT_TRUE(throws([&] { select(all, all, {}, 5); }, error_code::invalid, {"counts", "too short"}));
  EXPECT_TRUE(kept_count.is_untouched());

  select({}, {}, kept_count, 5);
  EXPECT_EQ(kept_count.front(), 0);
  select(all, all.first(3), kept_count, 5);
  EXPECT_EQ(kept_count.front(), 3);
  EXPECT_EQ(values.read(), (vector{1, 2, 3, 2, 3}));
}

TEST_P(Selection, FlagsOfAnyNumberPartitionStructsIntoAZipAndAReverse) {
  const jit::buffer<interval> in;
  const jit::buffer<float> flags;
  const jit::buffer<int64_t> out_begins, out_count;
  const jit::buffer<interval> out_rest;
  const jit::plan partition = jit::build_partition_flagged(
      target(), in, flags, jit::zip_iterator(out_begins, jit::discard_iterator<int32_t>()),
      jit::reverse_iterator(out_rest), out_count);

  const int64_t count = several_tiles(sizeof(interval));
  const vector<interval> items = unit_intervals(count);
  const vector<interval> others = those_where(items, [](interval item) { return item.begin % 3 != 0; });
  const auto begins = blank<int64_t>(count - std::ssize(others)), kept_count = blank<int64_t>(1);
  const auto rest = blank<interval>(std::ssize(others));
  const auto marks = upload(tabulate(count, [](int64_t index) { return index % 3 == 0 ? 0.25F : 0.0F; }));
  const auto run = [&](int64_t flag_count) {
    partition.compute(count, {in.bind(upload(items)), flags.bind(marks.data(), flag_count),
                              out_begins.bind(begins), out_rest.bind(rest), out_count.bind(kept_count)});
  };
  EXPECT_TRUE(throws([&] { run(count - 1); }, error_code::invalid, {"flags", "too short"}));
  run(count);
  EXPECT_EQ(kept_count.front(), std::ssize(begins));
  EXPECT_TRUE(
      same_items(begins.read(), tabulate(std::ssize(begins), [](int64_t index) { return 3 * index; })));
  EXPECT_TRUE(same_items(rest.read(), reversed(others)));
}

TEST_P(Selection, EachOfThreePartsHasItsOwnPredicateStateAndRoom) {
  const jit::buffer<int32_t> in, out_first, out_second, out_rest, out_counts;
  const auto first_limit = is_below(), second_limit = is_below();
  const jit::plan partition = jit::build_three_way_partition(
      target(), in, out_first, jit::transform_output_iterator(out_second, jit::negate{}), out_rest,
      out_counts, first_limit, second_limit);
  const auto items = upload<int32_t>({50, 5, 20, 70, 1, 15, 90, 12});
  const auto first = blank<int32_t>(2), second = blank<int32_t>(2), rest = blank<int32_t>(3),
             sizes = blank<int32_t>(2);
  const auto run = [&](std::span<int32_t> to_rest, int64_t room_for_sizes) {
    partition.compute(
        8, {in.bind(items), out_first.bind(first), out_second.bind(second), out_rest.bind(to_rest),
            out_counts.bind(sizes.data(), room_for_sizes), first_limit.bind(10), second_limit.bind(30)});
  };
  EXPECT_TRUE(throws([&] { run(rest, 1); }, error_code::invalid, {"counts", "holds 1 items", "needs 2"}));
  EXPECT_TRUE(throws([&] { run(second, 2); }, error_code::invalid,
                     {"the second output overlaps the output of the rest"}));
  run(rest, 2);
  EXPECT_EQ(sizes.read(), (vector{2, 3}));
  EXPECT_EQ(first.read(), (vector{5, 1}));
  EXPECT_EQ(second.read(), (vector{-20, -15}));
  EXPECT_EQ(rest.read(), (vector{50, 70, 90}));
}

TEST_P(Selection, KeepsRowsWhoseFlagsALayoutRepeats) {
  const jit::buffer<int32_t> in, flags, out, out_count;
  const jit::layout_iterator<2> repeated(flags);
  const auto kept = blank<int32_t>(6), item_count = blank<int32_t>(1);
  jit::build_select_flagged(target(), in, repeated, out, out_count)
      .compute(9,
               {in.bind(upload<int32_t>({1, 2, 3, 4, 5, 6, 7, 8, 9})), flags.bind(upload<int32_t>({1, 0, 1})),
                repeated.bind({3, 3}, {1, 0}), out.bind(kept), out_count.bind(item_count)});
  EXPECT_EQ(kept.read(), (vector{1, 2, 3, 7, 8, 9}));
  EXPECT_EQ(item_count.front(), 6);
}

TEST_P(Selection, UniqueScattersWhatItGathered) {
  const jit::buffer<uint8_t> in, out;
  const jit::buffer<int32_t> from, to, out_count;
  const jit::plan unique = jit::build_unique(target(), jit::permutation_iterator(in, from),
                                             jit::permutation_iterator(out, to), out_count);
  const auto kept = blank<uint8_t>(3);
  const auto kept_count = blank<int32_t>(1);
  unique.compute(6, {in.bind(upload<uint8_t>({7, 7, 8, 9})), from.bind(upload<int32_t>({0, 1, 3, 3, 2, 0})),
                     out.bind(kept), to.bind(upload<int32_t>({2, 0, 1})), out_count.bind(kept_count)});
  EXPECT_EQ(kept_count.front(), 4);
  EXPECT_EQ(kept.read(), (vector<uint8_t>{9, 8, 7}));
}

struct unique_by_tens {
  jit::buffer<int32_t> keys, out_keys, out_count;
  jit::buffer<interval> in, out;
  jit::plan plan =
      jit::build_unique_by_key(BackendTest::target(), keys, in, out_keys, out, out_count,
                               jit::make_op<bool>("[](int a, int b) { return a / 10 == b / 10; }"));
};

TEST_P(Selection, UniqueByKeyWorksInPlace) {
  const unique_by_tens unique;
  const int64_t count = several_tiles();
  const vector<int32_t> keys = random_items<int32_t>(count, 20);
  const vector<int32_t> firsts =
      without_last(run_borders(tabulate(count, [&](int64_t index) { return keys[index] / 10; })));
  const int64_t runs = std::ssize(firsts);
  const auto key_memory = upload(keys), kept_count = blank<int32_t>(1);
  const auto items = upload(unit_intervals(count));
  unique.plan.compute(count,
                      {unique.keys.bind(key_memory), unique.in.bind(items), unique.out_keys.bind(key_memory),
                       unique.out.bind(items), unique.out_count.bind(kept_count)});
  EXPECT_EQ(kept_count.front(), runs);
  EXPECT_TRUE(same_items(first_of(key_memory.read(), runs),
                         tabulate(runs, [&](int64_t run) { return keys[firsts[run]]; })));
  EXPECT_TRUE(same_items(first_of(items.read(), runs), tabulate(runs, [&](int64_t run) {
                           return interval{firsts[run], firsts[run] + 1};
                         })));
}

TEST_P(Selection, UniqueByKeyNamesTheOperandThatIsWrong) {
  const unique_by_tens unique;
  const auto keys = upload<int32_t>({1, 2, 30}), first_keys = blank<int32_t>(3),
             kept_count = blank<int32_t>(1);
  const auto items = upload(unit_intervals(3)), first_items = blank<interval>(3);
  const auto calling = [&](int64_t key_count, int64_t item_count) {
    return [&, key_count, item_count] {
      unique.plan.compute(3, {unique.keys.bind(keys.data(), key_count),
                              unique.in.bind(items.data(), item_count), unique.out_keys.bind(first_keys),
                              unique.out.bind(first_items), unique.out_count.bind(kept_count)});
    };
  };
  EXPECT_TRUE(throws(calling(2, 3), error_code::invalid, {"the input of keys, in slot 0, is too short"}));
  EXPECT_TRUE(throws(calling(3, 2), error_code::invalid, {"the input, in slot 1, is too short"}));
}

TEST_P(FutureCount, ASelectFeedsAScan) {
  const select_below select;
  const jit::buffer<int32_t> items, total;
  const jit::future<int32_t> item_count;
  const jit::value<int32_t> init;
  const jit::plan scan = jit::build_inclusive_scan(target(), items, items, jit::plus{}, init,
                                                   {.total = total, .future_count = item_count});

  const int64_t count = several_tiles();
  const vector<int32_t> values = random_items<int32_t>(count);
  for (const int32_t limit : {0, 2, 50, 100}) {
    const auto kept = upload(values), kept_count = blank<int32_t>(1), sum = blank<int32_t>(1);
    select(upload(values), kept, kept_count, limit);
    scan.compute(count,
                 {items.bind(kept), init.bind(7), total.bind(sum), item_count.bind(kept_count.data(), 1)});

    folds<int32_t> expected =
        fold_serially(those_where(values, [&](int32_t x) { return x < limit; }), std::plus{}, 7);
    expected.inclusive.insert(expected.inclusive.end(), values.begin() + std::ssize(expected.inclusive),
                              values.end());
    EXPECT_TRUE(same_items(kept.read(), expected.inclusive)) << limit;
    EXPECT_EQ(sum.front(), expected.total) << limit;
  }
}

TEST_P(FutureCount, IsCutToTheCallsCountAndLiesInNoOutput) {
  const jit::counting_iterator<int64_t> in;
  const jit::buffer<int64_t> out, item_count;
  const jit::plan reduce =
      jit::build_reduce(target(), in, out, jit::plus{}, jit::no_init, {.future_count = item_count});
  const auto sum = blank<int64_t>(1);
  const auto sum_of_first = [&](int64_t bound, std::span<int64_t> count) {
    reduce.compute(bound, {in.bind(1), out.bind(sum), item_count.bind(count)});
    return sum.front();
  };
  EXPECT_EQ(sum_of_first(10'000, upload<int64_t>({100})), 5050);
  EXPECT_EQ(sum_of_first(10'000, upload<int64_t>({INT64_MIN})), 0);
  EXPECT_EQ(sum_of_first(4, upload<int64_t>({INT64_MAX})), 10);
  EXPECT_EQ(sum_of_first(0, upload<int64_t>({3})), 0);
  EXPECT_TRUE(throws([&] { sum_of_first(4, sum); }, error_code::invalid, {"overlaps the future count"}));
  EXPECT_TRUE(throws([&] { sum_of_first(4, {}); }, error_code::invalid, {"the future count", "too short"}));
}

// Every other build function that takes one, on the first three of the items 4, 4, 1, 0, 9.
class EveryFutureCount : public BackendTest {
 protected:
  // What `out` and then `out_count` hold afterwards. They start as -1.
  [[nodiscard]] vector<int32_t> results(const jit::plan& plan, vector<jit::binding> bindings,
                                        bool has_count) const {
    const auto items = upload<int32_t>({4, 4, 1, 0, 9});
    const auto three = upload<uint8_t>({3});
    const auto written = blank<int32_t>(6);
    bindings.insert(bindings.end(), {in.bind(items), item_count.bind(three), out.bind(written.data(), 5)});
    if (has_count) bindings.push_back(out_count.bind(written.data() + 5, 1));
    plan.compute(5, bindings);
    return written.read();
  }

  [[nodiscard]] vector<int32_t> items_of(const jit::plan& plan, const vector<jit::binding>& more = {}) const {
    return without_last(results(plan, more, false));
  }

  [[nodiscard]] vector<int32_t> items_and_count_of(const jit::plan& plan) const {
    return results(plan, {}, true);
  }

  jit::buffer<int32_t> in, out, out_count;
  jit::buffer<uint8_t> item_count;
  jit::count_options counted{.future_count = item_count};
  jit::iterator nowhere = jit::discard_iterator<int32_t>();
  jit::op is_even = jit::make_op<bool>("[](int x) { return x % 2 == 0; }");
};

INSTANTIATE_TEST_SUITE_P(, EveryFutureCount, all_backends(), backend_name);

TEST_P(EveryFutureCount, InTransformsAndSearches) {
  EXPECT_EQ(items_of(jit::build_transform(target(), in, out, jit::bit_not{}, counted)),
            (vector{-5, -5, -2, -1, -1}));
  EXPECT_EQ(items_and_count_of(jit::build_arg_min(target(), in, out, out_count, counted)),
            (vector{1, -1, -1, -1, -1, 2}));

  const jit::size five;
  const jit::iterator naturals = jit::generate_iterator(jit::identity{});
  EXPECT_EQ(items_of(jit::build_upper_bound(target(), naturals, five, in, out, jit::less{}, counted),
                     {five.bind(5)}),
            (vector{5, 5, 2, -1, -1}));
  EXPECT_EQ(items_of(jit::build_histogram(target(), in, jit::bin_edges(naturals, five), out, counted),
                     {five.bind(5)}),
            (vector{0, 1, 0, 0, 2}));
}

TEST_P(EveryFutureCount, InForEach) {
  const auto mark = jit::make_stateful_op<void, int32_t*>("[](int* marks, int x) { marks[x] = 1; }");
  const auto marks = upload<int32_t>({0, 0, 0});
  jit::build_for_each(target(), in, mark, counted)
      .compute(3, {in.bind(upload<int32_t>({2, 0, 1})), mark.bind(marks.data()),
                   item_count.bind(upload<uint8_t>({2}))});
  EXPECT_EQ(marks.read(), (vector{1, 0, 1}));
}

TEST_P(EveryFutureCount, ByKey) {
  const jit::by_key_options keyed{.future_count = item_count};
  EXPECT_EQ(
      items_of(jit::build_inclusive_scan_by_key(target(), in, in, out, jit::plus{}, jit::no_init, keyed)),
      (vector{4, 8, 1, -1, -1}));
  EXPECT_EQ(items_and_count_of(jit::build_reduce_by_key(target(), in, in, nowhere, out, out_count,
                                                        jit::plus{}, jit::no_init, keyed)),
            (vector{8, 1, -1, -1, -1, 2}));
  EXPECT_EQ(items_and_count_of(jit::build_run_length_encode(target(), in, nowhere, out, out_count,
                                                            jit::equal_to{}, counted)),
            (vector{2, 1, -1, -1, -1, 2}));
}

TEST_P(EveryFutureCount, InSelections) {
  EXPECT_EQ(items_and_count_of(jit::build_select(target(), in, out, out_count, is_even, counted)),
            (vector{4, 4, -1, -1, -1, 2}));
  EXPECT_EQ(items_and_count_of(jit::build_select_flagged(target(), in, in, out, out_count, counted)),
            (vector{4, 4, 1, -1, -1, 3}));
  EXPECT_EQ(items_and_count_of(jit::build_partition(target(), in, nowhere, out, out_count, is_even, counted)),
            (vector{1, -1, -1, -1, -1, 2}));
  EXPECT_EQ(items_of(jit::build_three_way_partition(target(), in, nowhere, out, nowhere, nowhere, is_even,
                                                    jit::identity{}, counted)),
            (vector{1, -1, -1, -1, -1}));
  EXPECT_EQ(items_and_count_of(jit::build_unique(target(), in, out, out_count, jit::equal_to{}, counted)),
            (vector{4, 1, -1, -1, -1, 2}));
  EXPECT_EQ(items_and_count_of(jit::build_unique_by_key(target(), in, in, nowhere, out, out_count,
                                                        jit::equal_to{}, counted)),
            (vector{4, 1, -1, -1, -1, 2}));
}

}  // namespace
}  // namespace lanefold::test
