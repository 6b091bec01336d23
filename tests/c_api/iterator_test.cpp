#include <complex>
#include <cstdint>
#include <functional>
#include <vector>

#include "c_api/support/backend_test.hpp"

namespace lanefold::test {
namespace {

// The map x -> scale * x + shift.
struct affine {
  std::uint32_t scale;
  std::uint32_t shift;
};

struct tagged_complex {
  std::int32_t tag;
  std::complex<float> value;
};

// Its fields differ in width and offset from the parts that are zipped into it.
struct wide_pair {
  std::int64_t first;
  double second;

  bool operator==(const wide_pair&) const = default;
};

struct lookup_table {
  const std::int32_t* entries;
  std::int32_t bias;
};

}  // namespace
}  // namespace lanefold::test

namespace lanefold::jit {

template <>
type type_of<test::affine>() {
  return struct_type<test::affine>("affine",
                                   {{"scale", &test::affine::scale}, {"shift", &test::affine::shift}});
}

template <>
type type_of<test::tagged_complex>() {
  using item = test::tagged_complex;
  return struct_type<item>("tagged_complex", {{"tag", &item::tag}, {"value", &item::value}});
}

template <>
type type_of<test::wide_pair>() {
  using item = test::wide_pair;
  return struct_type<item>("wide_pair", {{"first", &item::first}, {"second", &item::second}});
}

template <>
type type_of<test::lookup_table>() {
  using item = test::lookup_table;
  return struct_type<item>("lookup_table", {{"entries", &item::entries}, {"bias", &item::bias}});
}

}  // namespace lanefold::jit

namespace lanefold::test {
namespace {

using std::int32_t;
using std::int64_t;
using std::uint32_t;
using std::vector;

LANEFOLD_BACKEND_SUITE(Iterators);

TEST_P(Iterators, TwoCountingIteratorsKeepTheirOwnStarts) {
  const jit::counting_iterator<int32_t> left, right;
  const jit::buffer<int32_t> out;
  const jit::plan add = jit::build_transform(target(), {left, right}, out, jit::plus{});
  const auto few = blank<int32_t>(3);
  add.compute(3, {left.bind(0), right.bind(10), out.bind(few)});
  EXPECT_EQ(few.read(), (vector{10, 12, 14}));

  const int64_t count = several_tiles();
  const auto many = blank<int32_t>(count);
  add.compute(count, {left.bind(-100), right.bind(1), out.bind(many)});
  EXPECT_TRUE(
      same_items(many.read(), tabulate(count, [](int64_t i) { return static_cast<int32_t>(2 * i - 99); })));
}

TEST_P(Iterators, SourceDefinesAnIteratorThatTakeLetsRunBackwards) {
  const auto squares =
      jit::make_stateful_op<int64_t, int64_t>("[](int64_t add, int64_t i) { return i * i + add; }");
  const jit::take_iterator first(jit::generate_iterator(squares));
  const jit::buffer<int64_t> total;
  const jit::plan scan =
      jit::build_inclusive_scan(target(), jit::reverse_iterator(first), jit::discard_iterator<int64_t>(),
                                jit::plus{}, jit::no_init, {.total = total});
  for (const int64_t count : border_counts(sizeof(int64_t))) {
    const auto sum = blank<int64_t>(1);
    scan.compute(count, {squares.bind(3), first.bind(count + 5), total.bind(sum)});
    const auto values = tabulate(count, [](int64_t i) { return (i + 5) * (i + 5) + 3; });
    ASSERT_EQ(sum.front(), fold_serially(values, std::plus{}).total) << count;
  }
}

TEST_P(Iterators, StridesApplyToInputAndOutput) {
  const jit::buffer<int32_t> in, out;
  const jit::strided_iterator sparse_in(in), sparse_out(out);
  const jit::plan scan = jit::build_inclusive_scan(target(), sparse_in, sparse_out);
  const auto few = blank<int32_t>(3);
  scan.compute(3, {in.bind(upload<int32_t>({0, 1, 2, 3, 4, 5})), sparse_in.bind(2), out.bind(few),
                   sparse_out.bind(1)});
  EXPECT_EQ(few.read(), (vector{0, 2, 6}));

  const int64_t count = several_tiles();
  const auto values = random_items<int32_t>(count);
  const auto sums = fold_serially(values, std::plus{}).inclusive;
  const auto spread = blank<int32_t>(3 * count - 2);
  scan.compute(count, {in.bind(upload(values)), sparse_in.bind(1), out.bind(spread), sparse_out.bind(3)});
  EXPECT_TRUE(same_items(spread.read(),
                         tabulate(3 * count - 2, [&](int64_t i) { return i % 3 == 0 ? sums[i / 3] : -1; })));
}

TEST_P(Iterators, ReverseStartsFromTheEndOfItsBuffer) {
  const jit::buffer<int32_t> in, out;
  const jit::plan scan = jit::build_inclusive_scan(target(), jit::reverse_iterator(in), out);
  const auto few = blank<int32_t>(4);
  scan.compute(4, {in.bind(upload<int32_t>({0, 1, 2, 3})), out.bind(few)});
  EXPECT_EQ(few.read(), (vector{3, 5, 6, 6}));

  const int64_t count = several_tiles();
  for (int64_t unused = 0; unused < 5; ++unused) {
    const auto values = random_items<int32_t>(count + unused);
    auto expected = fold_serially(reversed(values), std::plus{}).inclusive;
    expected.resize(count);
    const auto sums = blank<int32_t>(count);
    scan.compute(count, {in.bind(upload(values)), out.bind(sums)});
    ASSERT_TRUE(same_items(sums.read(), expected)) << unused;
  }
}

TEST_P(Iterators, ZipSolvesARecurrenceForwardsAndBackwards) {
  const jit::buffer<uint32_t> scales, shifts, out;
  const jit::iterator maps = jit::zip_iterator<affine>(scales, shifts);
  const jit::iterator results =
      jit::transform_output_iterator(out, jit::make_op<uint32_t>("[](affine f) { return f.shift; }"));
  const jit::op compose = jit::make_op<affine>(
      "[](affine f, affine g) { return affine{f.scale * g.scale, g.scale * f.shift + g.shift}; }");
  const jit::plan forwards = jit::build_inclusive_scan(target(), maps, results, compose);
  const jit::plan backwards = jit::build_inclusive_scan(target(), jit::reverse_iterator(maps),
                                                        jit::reverse_iterator(results), compose);
  const auto solve = [&](const jit::plan& plan, const vector<uint32_t>& a, const vector<uint32_t>& b) {
    const auto solution = blank<uint32_t>(std::ssize(a));
    plan.compute(std::ssize(a), {scales.bind(upload(a)), shifts.bind(upload(b)), out.bind(solution)});
    return solution.read();
  };
  EXPECT_EQ(solve(forwards, {2, 3, 1, 2}, {1, 0, 4, 1}), (vector<uint32_t>{1, 3, 7, 15}));
  EXPECT_EQ(solve(backwards, {2, 3, 1, 2}, {1, 0, 4, 1}), (vector<uint32_t>{31, 15, 5, 1}));

  for (const int64_t count : border_counts(sizeof(affine))) {
    const auto a = tabulate(count, [](int64_t i) { return static_cast<uint32_t>(2 * i + 3); });
    const auto b = random_items<uint32_t>(count);
    uint32_t x = 0;
    const auto expected = tabulate(count, [&](int64_t i) { return x = a[i] * x + b[i]; });
    ASSERT_TRUE(same_items(solve(forwards, a, b), expected));
    ASSERT_TRUE(same_items(solve(backwards, reversed(a), reversed(b)), reversed(expected)));
  }
}

TEST_P(Iterators, ZipKeepsTheLayoutOfMixedParts) {
  using complex = std::complex<float>;
  const jit::buffer<int32_t> tags, tag_sum;
  const jit::buffer<complex> values, value_sum;
  const jit::op add = jit::make_op<tagged_complex>(
      "[](tagged_complex a, tagged_complex b) { return tagged_complex{a.tag + b.tag, a.value + b.value}; }");
  const jit::plan reduce = jit::build_reduce(target(), jit::zip_iterator(tags, values),
                                             jit::zip_iterator(tag_sum, value_sum), add);
  const auto tag = blank<int32_t>(1);
  const auto value = blank<complex>(1);
  reduce.compute(2, {tags.bind(upload<int32_t>({1, 2})), values.bind(upload<complex>({{1, 2}, {3, 4}})),
                     tag_sum.bind(tag), value_sum.bind(value)});
  EXPECT_EQ(tag.front(), 3);
  EXPECT_EQ(value.front(), complex(4, 6));
}

TEST_P(Iterators, EachFieldOfAZipWidensToItsOutput) {
  const jit::buffer<uint8_t> bytes;
  const jit::buffer<int64_t> whole_sum;
  const jit::buffer<double> real_sum;
  const jit::plan reduce =
      jit::build_reduce(target(), jit::zip_iterator(bytes, bytes), jit::zip_iterator(whole_sum, real_sum));
  const auto whole = blank<int64_t>(1);
  const auto real = blank<double>(1);
  reduce.compute(300,
                 {bytes.bind(upload(vector<uint8_t>(300, 1))), whole_sum.bind(whole), real_sum.bind(real)});
  EXPECT_EQ(whole.front(), 300);
  EXPECT_EQ(real.front(), 300.0);
}

TEST_P(Iterators, ZipConvertsToAndFromAStructFieldByField) {
  const jit::buffer<std::int8_t> small;
  const jit::buffer<float> real;
  const jit::buffer<wide_pair> records;
  const jit::iterator parts = jit::zip_iterator(small, real);
  const int64_t count = several_tiles();
  const auto smalls = random_items<std::int8_t>(count, 256);
  const auto reals = random_items<float>(count);

  const auto packed = blank<wide_pair>(count);
  jit::build_transform(target(), parts, records, jit::identity{})
      .compute(count, {small.bind(upload(smalls)), real.bind(upload(reals)), records.bind(packed)});
  EXPECT_TRUE(
      same_items(packed.read(), tabulate(count, [&](int64_t i) { return wide_pair{smalls[i], reals[i]}; })));

  const auto new_smalls = blank<std::int8_t>(count, 1);
  const auto new_reals = blank<float>(count);
  jit::build_transform(target(), records, parts, jit::identity{})
      .compute(count, {records.bind(packed), small.bind(new_smalls), real.bind(new_reals)});
  EXPECT_TRUE(same_items(new_smalls.read(), smalls));
  EXPECT_TRUE(same_items(new_reals.read(), reals));
}

TEST_P(Iterators, PermutationGathersAndScattersWithOneCompile) {
  const jit::buffer<int32_t> in, out, from;
  const jit::buffer<int64_t> to;
  const auto move = [&](const vector<int32_t>& values, const vector<int32_t>& sources,
                        const vector<int64_t>& places) {
    const jit::plan plan = jit::build_transform(target(), jit::permutation_iterator(in, from),
                                                jit::permutation_iterator(out, to), jit::identity{});
    const auto results = blank<int32_t>(std::ssize(places));
    plan.compute(std::ssize(places), {in.bind(upload(values)), from.bind(upload(sources)), out.bind(results),
                                      to.bind(upload(places))});
    return results.read();
  };
  EXPECT_EQ(move({5, 6}, {1, 0}, {0, 1}), (vector{6, 5}));
  const std::uint64_t compiles = jit::compile_count();
  EXPECT_EQ(move({7, 8, 9}, {1, 0}, {0, 1}), (vector{8, 7}));
  EXPECT_EQ(move({7, 8, 9}, {0, 1, 1}, {2, 0, 1}), (vector{8, 8, 7}));

  const int64_t count = several_tiles();
  const auto sources = random_items<int32_t>(count, 3);
  const auto results = move({0, 10, 20}, sources, tabulate(count, [&](int64_t i) { return count - 1 - i; }));
  EXPECT_TRUE(same_items(reversed(results), tabulate(count, [&](int64_t i) { return 10 * sources[i]; })));
  EXPECT_EQ(jit::compile_count(), compiles);
}

TEST_P(Iterators, AnOutputTransformTakesFreshStateWithoutACompile) {
  const jit::buffer<float> in, out;
  const auto scale = jit::make_stateful_op<float, float>("[](float factor, float x) { return factor * x; }");
  const jit::plan reduce = jit::build_reduce(target(), in, jit::transform_output_iterator(out, scale));
  const std::uint64_t compiles = jit::compile_count();
  const auto items = upload<float>({2, 4, 6, 8});
  const auto result = blank<float>(1);
  reduce.compute(4, {in.bind(items), out.bind(result), scale.bind(0.25F)});
  EXPECT_EQ(result.front(), 5);
  reduce.compute(4, {in.bind(items), out.bind(result), scale.bind(0.5F)});
  EXPECT_EQ(result.front(), 10);
  EXPECT_EQ(jit::compile_count(), compiles);
}

TEST_P(Iterators, StateMayPointToATableAndServeTwoUses) {
  const jit::buffer<std::uint8_t> in;
  const jit::buffer<int32_t> out;
  const auto look_up = jit::make_stateful_op<int32_t, lookup_table>(
      "[](const lookup_table& table, int key) { return table.entries[key] + table.bias; }");
  const jit::plan twice = jit::build_transform(target(), jit::transform_iterator(in, look_up), out, look_up);
  const auto entries = upload<int32_t>({1, 2, 0, 9});
  const auto results = blank<int32_t>(3);
  twice.compute(
      3, {in.bind(upload<std::uint8_t>({0, 1, 2})), out.bind(results), look_up.bind({entries.data(), 1})});
  EXPECT_EQ(results.read(), (vector{1, 10, 3}));
}

TEST_P(Iterators, ShiftedItemsStayInTheirRunsAndCombineWithResults) {
  const jit::buffer<int32_t> in, out;
  const jit::shifted_iterator read(in), beside(in);
  const jit::op weigh = jit::make_op<int32_t>("[](int x, int y) { return x - 3 * y; }");
  const jit::plan built =
      jit::build_transform(target(), {read}, jit::combine_output_iterator(out, beside, weigh),
                           jit::make_op<int32_t>("[](int x) { return x; }"));
  const jit::plan plan = jit::plan::load(built.save(), {in, read, out, beside});
  const int64_t count = 1680;
  const auto items = upload(tabulate(count, [](int64_t i) { return static_cast<int32_t>(i + 1); }));
  const auto results = blank<int32_t>(count);
  const auto run = [&](int64_t distance, int64_t period, const auto& to) {
    plan.compute(count,
                 {in.bind(items), out.bind(to), read.bind(distance, period), beside.bind(-distance, period)});
  };
  for (const int64_t period : {1, 3, 7, 16, 840}) {
    for (const int64_t distance : {int64_t{0}, int64_t{1}, period / 2, period}) {
      const auto shifted = [&](int64_t i, int64_t by) {
        return i % period >= by && i % period - by < period ? static_cast<int32_t>(i - by + 1) : 0;
      };
      run(distance, period, results);
      const auto expected = [&](int64_t i) { return shifted(i, distance) - 3 * shifted(i, -distance); };
      EXPECT_TRUE(same_items(results.read(), tabulate(count, expected))) << distance << " in " << period;
    }
  }
  EXPECT_TRUE(throws([&] { run(0, 0, results); }, error_code::invalid, {"a period is positive"}));
  EXPECT_TRUE(throws([&] { run(9, 8, results); }, error_code::invalid, {"no shorter than its distance"}));
  EXPECT_TRUE(throws([&] { run(1, 1000, results); }, error_code::invalid, {"too short"}));
  EXPECT_TRUE(throws([&] { run(1, 8, items); }, error_code::invalid, {"overlaps"}));
}

TEST_P(Iterators, LoadHintsChangeNoValue) {
  const jit::buffer<std::uint8_t> a;
  const jit::buffer<std::int16_t> b;
  const jit::buffer<float> c;
  const jit::buffer<int64_t> d, out;
  const vector inputs{jit::cache_modified_iterator(a, jit::load_hint::streaming),
                      jit::cache_modified_iterator(b, jit::load_hint::read_only),
                      jit::cache_modified_iterator(c, jit::load_hint::global_only),
                      jit::cache_modified_iterator(d, jit::load_hint::normal)};
  const jit::plan sum = jit::build_transform(
      target(), inputs, out,
      jit::make_op<int64_t>("[](int a, int b, float c, int64_t d) { return a + b + int(c) + d; }"));
  const int64_t count = several_tiles();
  const auto values = random_items<int64_t>(count);
  for (const std::size_t offset : {0, 1}) {
    const auto results = blank<int64_t>(count);
    sum.compute(count, {a.bind(upload(random_items<std::uint8_t>(count), offset)),
                        b.bind(upload(random_items<std::int16_t>(count), offset)),
                        c.bind(upload(random_items<float>(count), offset)), d.bind(upload(values, offset)),
                        out.bind(results)});
    EXPECT_TRUE(same_items(results.read(), tabulate(count, [&](int64_t i) { return 4 * values[i]; })));
  }
}

}  // namespace
}  // namespace lanefold::test
