// The checked mode: a call is refused at its first bad index, offset or edge, and has then written nothing.
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "c_api/support/backend_test.hpp"
#include "c_api/support/scoped_variable.hpp"

namespace lanefold::test {
namespace {

using std::int32_t;
using std::int64_t;
using std::vector;

class Checked : public BackendTest {
 protected:
  static jit::target checked() {
    jit::target where = target();
    where.checked = true;
    return where;
  }

  [[nodiscard]] jit::plan build_gather(const jit::target& where) const {
    return jit::build_transform(where, jit::permutation_iterator(values, indices), out, jit::identity{});
  }

  static testing::AssertionResult is_refused(const std::function<void()>& call, const array<int32_t>& output,
                                             phrases wanted) {
    if (testing::AssertionResult thrown = throws(call, error_code::invalid, wanted); !thrown) return thrown;
    return testing::AssertionResult(output.is_untouched()) << "the output was written";
  }

  jit::buffer<int32_t> values, indices, out;
};

INSTANTIATE_TEST_SUITE_P(, Checked, all_backends(), backend_name);

TEST_P(Checked, NamesTheFirstOfManyBadIndices) {
  const jit::plan gather = build_gather(checked());
  const int64_t count = 20 * several_tiles();
  const auto results = blank<int32_t>(count);
  vector<int32_t> chosen = random_items<int32_t>(count, 4);
  const auto run = [&](int64_t items) {
    gather.compute(
        items, {values.bind(upload<int32_t>({0, 1, 2, 3})), indices.bind(upload(chosen)), out.bind(results)});
  };
  for (const int64_t position : {count - 1, count / 2, count / 2 - 1, int64_t{9}}) {
    chosen[position] = position % 2 == 0 ? 4 : -1;
    const std::string message = "item " + std::to_string(position) + " of the input has the index " +
                                std::to_string(chosen[position]) + ", but there are 4 values";
    EXPECT_TRUE(is_refused([&] { run(count); }, results, {message}));
  }
  run(9);
  EXPECT_EQ(results.read()[8], chosen[8]);
}

TEST_P(Checked, TheEnvironmentTurnsItOnForPlansBuiltMeanwhile) {
  const auto built_with = [&](const char* setting) {
    const scoped_variable variable("LANEFOLD_CHECK", setting);
    return build_gather(target());
  };
  const jit::plan on = built_with("1"), off = built_with("0");
  const auto table = upload<int32_t>({5, 6, 7});
  const auto results = blank<int32_t>(1);
  const auto run = [&](const jit::plan& gather) {
    gather.compute(1, {values.bind(table), indices.bind(upload<int32_t>({3})), out.bind(results)},
                   {.wait = true});
  };
  // Only the pass ahead of the work knows which operand holds the index.
  EXPECT_TRUE(is_refused([&] { run(on); }, results, {"item 0 of the input", "index 3"}));
  EXPECT_TRUE(throws([&] { run(off); }, error_code::invalid, {"item 0 of a permutation", "index 3"}));
}

TEST_P(Checked, LooksThroughNestedPermutationsAndScattersUpToAFutureCount) {
  const jit::buffer<int32_t> inner, outer, targets, item_count;
  const jit::iterator in =
      jit::permutation_iterator(jit::permutation_iterator(values, inner),
                                jit::permutation_iterator(outer, jit::reverse_iterator(indices)));
  const jit::plan scan = jit::build_inclusive_scan(checked(), in, jit::permutation_iterator(out, targets),
                                                   jit::plus{}, jit::no_init, {.future_count = item_count});
  const auto results = blank<int32_t>(2);
  const auto run = [&](const vector<int32_t>& backwards, const vector<int32_t>& to, int32_t count) {
    scan.compute(3,
                 {values.bind(upload<int32_t>({10, 20})), inner.bind(upload<int32_t>({1, 0, 1'000'000'000})),
                  outer.bind(upload<int32_t>({0, 1, 2, 2'000'000'000})), indices.bind(upload(backwards)),
                  out.bind(results), targets.bind(upload(to)), item_count.bind(upload<int32_t>({count}))});
  };
  EXPECT_TRUE(is_refused([&] { run({0, 4, 0}, {0, 1, 0}, 3); }, results,
                         {"item 1 of the input has the index 4,", "4 values"}));
  EXPECT_TRUE(is_refused([&] { run({3, 0, 0}, {0, 1, 0}, 3); }, results,
                         {"item 2", "index 2000000000,", "3 values"}));
  EXPECT_TRUE(is_refused([&] { run({0, 0, 2}, {0, 1, 0}, 3); }, results,
                         {"item 0", "index 1000000000,", "2 values"}));
  EXPECT_TRUE(
      is_refused([&] { run({0, 0, 0}, {0, 1, 2}, 9); }, results, {"item 2 of the output has the index 2,"}));
  run({99, 1, 0}, {1, 0, 99}, 2);
  EXPECT_EQ(results.read(), (vector{30, 20}));
}

TEST_P(Checked, NamesTheFirstBadSegmentAndChecksOnlyTheResultsThatThereAre) {
  const jit::buffer<int64_t> offsets;
  const jit::size segment_count;
  const jit::plan reduce =
      jit::build_segmented_reduce(checked(), values, jit::offset_segments(offsets, segment_count),
                                  jit::permutation_iterator(out, indices));
  const auto results = blank<int32_t>(3);
  const auto run = [&](const vector<int64_t>& borders) {
    reduce.compute(5, {values.bind(upload<int32_t>({1, 2, 3, 4, 5})), offsets.bind(upload(borders)),
                       segment_count.bind(std::ssize(borders) - 1), out.bind(results),
                       indices.bind(upload<int32_t>({2, 1, 0, 3, 3}))});
  };
  EXPECT_TRUE(
      is_refused([&] { run({0, 5, 2, 1}); }, results, {"segment 1 ends at 2, before it begins at 5"}));
  EXPECT_TRUE(
      is_refused([&] { run({0, 1, 2, 6}); }, results, {"segment 2 has the offset 6, but there are 5 items"}));
  EXPECT_TRUE(is_refused([&] { run({-1, 1, 2, 5}); }, results, {"segment 0 has the offset -1"}));
  EXPECT_TRUE(is_refused([&] { run({0, 1, 2, 3, 5}); }, results, {"item 3 of the output has the index 3"}));
  run({0, 1, 2, 5});
  EXPECT_EQ(results.read(), (vector{12, 2, 1}));
}

TEST_P(Checked, RangesNeedOnlyEndAfterTheyBegin) {
  const jit::buffer<int32_t> begins, ends;
  const jit::size segment_count;
  const jit::plan scan = jit::build_segmented_inclusive_scan(
      checked(), values, jit::range_segments(begins, ends, segment_count), out);
  const auto results = blank<int32_t>(5);
  const auto run = [&](const vector<int32_t>& limits) {
    scan.compute(5, {values.bind(upload<int32_t>({1, 2, 3, 4, 5})), begins.bind(upload<int32_t>({3, 1})),
                     ends.bind(upload(limits)), segment_count.bind(2), out.bind(results)});
  };
  EXPECT_TRUE(is_refused([&] { run({5, 0}); }, results, {"segment 1 ends at 0, before it begins at 1"}));
  EXPECT_TRUE(is_refused([&] { run({6, 0}); }, results, {"segment 0 has the offset 6"}));
  run({5, 2});
  EXPECT_EQ(results.read(), (vector{-1, 2, -1, 4, 9}));
}

TEST_P(Checked, EdgesAreReadOnlyThroughGoodIndices) {
  const jit::buffer<int32_t> in;
  const jit::size bin_count;
  const jit::plan histogram = jit::build_histogram(
      checked(), in, jit::bin_edges(jit::permutation_iterator(values, indices), bin_count), out);
  const auto counts = blank<int32_t>(2);
  const auto run = [&](const vector<int32_t>& order) {
    histogram.compute(3, {in.bind(upload<int32_t>({1, 6, 7})), values.bind(upload<int32_t>({9, 0, 5})),
                          indices.bind(upload(order)), bin_count.bind(2), out.bind(counts)});
  };
  EXPECT_TRUE(is_refused([&] { run({1, 0, 2}); }, counts, {"out of order", "bin 1"}));
  EXPECT_TRUE(is_refused([&] { run({1, 2, INT32_MAX}); }, counts, {"item 2 of the input of edges"}));
  run({1, 2, 0});
  EXPECT_EQ(counts.read(), (vector{1, 2}));
}

}  // namespace
}  // namespace lanefold::test
