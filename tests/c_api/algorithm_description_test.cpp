// The typed descriptions of the algorithms: their versions, and what each refuses
// before any compiler runs.
#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <tuple>
#include <type_traits>

#include "c_api/support/c_handles.hpp"
#include "c_api/support/checks.hpp"
#include "c_api/support/interval.hpp"
#include "c_api/support/scoped_variable.hpp"

namespace lanefold::test {
namespace {

using std::int32_t;

// There is no compiler, so a description that passes every check ends as LF_UNAVAILABLE. The prelude keeps
// other tests' code from being found in the cache.
class AlgorithmDescription : public testing::Test {
 protected:
  static owned_builder make_own_builder() {
    auto target = sized<lf_target>();
    target.backend = LF_BACKEND_HOST;
    target.prelude = "struct never_compiled;";
    lf_builder* made = nullptr;
    jit::check(lf_builder_create(&target, &made));
    return {made, lf_builder_destroy};
  }

  template <class Desc>
  lf_status try_build(build_function<Desc> build, const Desc& desc) {
    lf_plan* plan = nullptr;
    return build(builder, &desc, &plan);
  }

  template <class Desc>
  testing::AssertionResult is_accepted(build_function<Desc> build, const Desc& desc) {
    return is_refusal(try_build(build, desc), LF_UNAVAILABLE, {"LANEFOLD_CXX"});
  }

  // Gives a description in which just the `required` members are set, after checking the rules of the ABI on
  // it.
  template <class Desc>
  Desc expect_abi_rules(build_function<Desc> build, Desc valid,
                        std::initializer_list<const lf_iter * Desc::*> required, std::size_t shortest) {
    static_assert(std::has_unique_object_representations_v<Desc>, "a later member could not use padding");
    for (const auto member : required) valid.*member = new_buffer();
    EXPECT_TRUE(is_accepted(build, valid));
    for (const auto member : required) {
      Desc lacking = valid;
      lacking.*member = nullptr;
      EXPECT_TRUE(is_refusal(try_build(build, lacking), LF_INVALID, {"is null"}));
    }
    lf_plan* plan = nullptr;
    EXPECT_TRUE(is_refusal(build(builder, nullptr, &plan), LF_INVALID, {"description is null"}));

    // What follows an older struct in memory is no part of it.
    Desc older = valid;
    older.size = shortest;
    std::memset(reinterpret_cast<std::byte*>(&older) + shortest, 0xEE, sizeof older - shortest);
    EXPECT_TRUE(is_accepted(build, older));

    struct {
      Desc known;
      std::uint64_t later;
    } newer{valid, 0};
    newer.known.size = sizeof newer;
    EXPECT_TRUE(is_accepted(build, newer.known));
    newer.later = 1;
    EXPECT_TRUE(is_refusal(try_build(build, newer.known), LF_UNSUPPORTED, {"unknown"}));

    Desc flagged = valid;
    flagged.flags = 8;
    EXPECT_TRUE(is_refusal(try_build(build, flagged), LF_UNSUPPORTED, {"unknown flags"}));
    return valid;
  }

  const lf_iter* new_buffer() { return lf_iter_buffer(builder, i32, next_slot++); }

  template <class Desc>
  Desc with_plus() {
    auto desc = sized<Desc>();
    desc.op = lf_op_builtin(builder, LF_PLUS);
    return desc;
  }

  scoped_variable no_compiler{"LANEFOLD_CXX", "/nonexistent/c++"};
  owned_builder owner = make_own_builder();
  lf_builder* builder = owner.get();
  const lf_type* i32 = lf_type_scalar(builder, LF_I32);
  const lf_op* truth = lf_op_builtin(builder, LF_IDENTITY);
  lf_slot next_slot = 10;
};

TEST_F(AlgorithmDescription, OfAnAdjacentDifference) {
  using desc = lf_adjacent_difference_desc;
  expect_abi_rules(lf_adjacent_difference_build, sized<desc>(), {&desc::in, &desc::out}, offsetof(desc, op));
}

TEST_F(AlgorithmDescription, OfAGatherOfRows) {
  using desc = lf_gather_rows_desc;
  expect_abi_rules(lf_gather_rows_build, sized<desc>(), {&desc::values, &desc::indices, &desc::out},
                   sizeof(desc));
}

TEST_F(AlgorithmDescription, OfSegments) {
  using desc = lf_segmented_desc;
  static_assert(std::has_unique_object_representations_v<lf_segments>);
  auto segments = sized<lf_segments>();
  segments.kind = LF_SEGMENTS_FIXED;
  auto fold = with_plus<desc>();
  fold.segments = &segments;
  expect_abi_rules(lf_segmented_scan_build, fold, {&desc::in, &desc::out}, offsetof(desc, init));
  fold = expect_abi_rules(lf_segmented_reduce_build, fold, {&desc::in, &desc::out}, offsetof(desc, init));
  desc with_total = fold;
  with_total.total = fold.out;
  EXPECT_TRUE(is_refusal(try_build(lf_segmented_reduce_build, with_total), LF_INVALID, {"does not take"}));
  desc with_both = fold;
  with_both.init = with_both.inits = fold.in;
  EXPECT_TRUE(is_refusal(try_build(lf_segmented_scan_build, with_both), LF_INVALID, {"not both"}));

  const auto status_with = [&](std::uint32_t kind, void (*change)(lf_segments&, const lf_iter*)) {
    segments = sized<lf_segments>();
    segments.kind = kind;
    if (kind == LF_SEGMENTS_OFFSETS || kind == LF_SEGMENTS_RANGES) segments.offsets = fold.in;
    change(segments, fold.in);
    return try_build(lf_segmented_reduce_build, fold);
  };
  const auto as_it_is = [](lf_segments&, const lf_iter*) {};
  EXPECT_TRUE(is_refusal(status_with(0, as_it_is), LF_INVALID, {"no kind"}));
  EXPECT_TRUE(is_refusal(status_with(6, as_it_is), LF_UNSUPPORTED, {"unknown kind"}));
  EXPECT_TRUE(is_refusal(status_with(LF_SEGMENTS_RANGES, as_it_is), LF_INVALID, {"ends is null"}));
  for (const lf_status status :
       {status_with(LF_SEGMENTS_OFFSETS, [](auto& given, auto* items) { given.ends = items; }),
        status_with(LF_SEGMENTS_OFFSETS, [](auto& given, auto*) { given.length = 1; }),
        status_with(LF_SEGMENTS_FIXED, [](auto& given, auto* items) { given.offsets = items; }),
        status_with(LF_SEGMENTS_FIXED, [](auto& given, auto*) { given.width = 1; }),
        status_with(LF_SEGMENTS_COLUMNS, [](auto& given, auto*) { given.count = 1; })}) {
    EXPECT_TRUE(is_refusal(status, LF_INVALID, {"does not use"}));
  }
  EXPECT_TRUE(is_refusal(status_with(LF_SEGMENTS_FIXED, [](auto& given, auto*) { given.reserved = 1; }),
                         LF_UNSUPPORTED, {"reserved"}));
  EXPECT_TRUE(is_refusal(status_with(LF_SEGMENTS_FIXED, [](auto& given, auto*) { given.length = 1 << 16; }),
                         LF_UNSUPPORTED, {"slot"}));
  EXPECT_TRUE(is_refusal(status_with(LF_SEGMENTS_FIXED, [](auto& given, auto*) { given.length = 12; }),
                         LF_INVALID, {"slot 12 cannot be both"}));
  EXPECT_TRUE(is_refusal(status_with(LF_SEGMENTS_FIXED, [](auto& given, auto*) { given.size = 0; }),
                         LF_INVALID, {"size"}));

  segments.size = sizeof segments;
  fold.flags = LF_SCAN_EXCLUSIVE;
  EXPECT_TRUE(is_refusal(try_build(lf_segmented_scan_build, fold), LF_INVALID, {"needs an init"}));
  EXPECT_TRUE(is_refusal(try_build(lf_segmented_reduce_build, fold), LF_UNSUPPORTED, {"unknown flags"}));
  fold.segments = nullptr;
  fold.flags = 0;
  EXPECT_TRUE(is_refusal(try_build(lf_segmented_scan_build, fold), LF_INVALID, {"the segments need"}));
}

TEST_F(AlgorithmDescription, OfRunsOfKeys) {
  using scan = lf_scan_by_key_desc;
  scan exclusive = expect_abi_rules(lf_scan_by_key_build, with_plus<scan>(),
                                    {&scan::keys, &scan::in, &scan::out}, offsetof(scan, init));
  exclusive.flags = LF_SCAN_EXCLUSIVE;
  EXPECT_TRUE(is_refusal(try_build(lf_scan_by_key_build, exclusive), LF_INVALID, {"needs an init"}));

  using reduce = lf_reduce_by_key_desc;
  expect_abi_rules(lf_reduce_by_key_build, with_plus<reduce>(),
                   {&reduce::keys, &reduce::in, &reduce::out_keys, &reduce::out, &reduce::out_count},
                   offsetof(reduce, init));
  using encode = lf_run_length_encode_desc;
  expect_abi_rules(lf_run_length_encode_build, sized<encode>(),
                   {&encode::in, &encode::out, &encode::out_lengths, &encode::out_count},
                   offsetof(encode, equal));
  using unique = lf_unique_desc;
  expect_abi_rules(lf_unique_build, sized<unique>(), {&unique::in, &unique::out, &unique::out_count},
                   offsetof(unique, equal));
  using keyed = lf_unique_by_key_desc;
  expect_abi_rules(lf_unique_by_key_build, sized<keyed>(),
                   {&keyed::keys, &keyed::in, &keyed::out_keys, &keyed::out, &keyed::out_count},
                   offsetof(keyed, equal));
}

TEST_F(AlgorithmDescription, OfSelections) {
  using select = lf_select_desc;
  auto by_predicate = sized<select>();
  by_predicate.predicate = truth;
  select chosen =
      expect_abi_rules(lf_select_build, by_predicate, {&select::in, &select::out, &select::out_count},
                       offsetof(select, future_count));
  chosen.item_flags = chosen.in;
  EXPECT_TRUE(is_refusal(try_build(lf_select_build, chosen), LF_INVALID, {"either flags or a predicate"}));
  chosen.item_flags = nullptr;
  chosen.predicate = nullptr;
  EXPECT_TRUE(is_refusal(try_build(lf_select_build, chosen), LF_INVALID, {"either flags or a predicate"}));

  using two = lf_partition_desc;
  auto by_flags = sized<two>();
  by_flags.item_flags = new_buffer();
  expect_abi_rules(lf_partition_build, by_flags, {&two::in, &two::out, &two::out_rest, &two::out_count},
                   offsetof(two, predicate));

  using three = lf_three_way_partition_desc;
  auto parts = sized<three>();
  parts.is_first = parts.is_second = truth;
  parts = expect_abi_rules(
      lf_three_way_partition_build, parts,
      {&three::in, &three::out_first, &three::out_second, &three::out_rest, &three::out_counts},
      offsetof(three, future_count));
  parts.is_second = nullptr;
  EXPECT_TRUE(
      is_refusal(try_build(lf_three_way_partition_build, parts), LF_INVALID, {"second predicate is null"}));
}

TEST_F(AlgorithmDescription, OfHistograms) {
  using desc = lf_histogram_desc;
  auto by_edges = sized<desc>();
  by_edges.edges = new_buffer();
  by_edges = expect_abi_rules(lf_histogram_build, by_edges, {&desc::in, &desc::out}, offsetof(desc, level));
  const auto status_with = [&](const auto& change) {
    desc changed = by_edges;
    change(changed);
    return try_build(lf_histogram_build, changed);
  };
  EXPECT_TRUE(is_refusal(status_with([&](desc& given) { given.level = i32; }), LF_INVALID, {"either edges"}));
  EXPECT_TRUE(
      is_refusal(status_with([](desc& given) { given.edges = nullptr; }), LF_INVALID, {"either edges"}));
  EXPECT_TRUE(is_refusal(status_with([](desc& given) { given.upper = 1; }), LF_INVALID,
                         {"`upper` needs the type of level"}));
  EXPECT_TRUE(is_refusal(status_with([](desc& given) { given.reserved = 1; }), LF_UNSUPPORTED, {"reserved"}));
}

TEST_F(AlgorithmDescription, OfSorts) {
  using merge = lf_merge_sort_desc;
  merge by_merging =
      expect_abi_rules(lf_merge_sort_build, sized<merge>(), {&merge::in, &merge::out}, offsetof(merge, less));
  by_merging.keys = new_buffer();
  EXPECT_TRUE(is_refusal(try_build(lf_merge_sort_build, by_merging), LF_INVALID, {"output of keys is null"}));

  using radix = lf_radix_sort_desc;
  radix by_digits = expect_abi_rules(lf_radix_sort_build, sized<radix>(), {&radix::in, &radix::out},
                                     offsetof(radix, begin_bit));
  by_digits.end_bit = 1;
  EXPECT_TRUE(is_refusal(try_build(lf_radix_sort_build, by_digits), LF_INVALID, {"LF_SORT_BIT_RANGE"}));
  by_digits.flags = LF_SORT_BIT_RANGE;
  EXPECT_TRUE(is_accepted(lf_radix_sort_build, by_digits));
  by_digits.out_keys = new_buffer();
  EXPECT_TRUE(is_refusal(try_build(lf_radix_sort_build, by_digits), LF_INVALID, {"input of keys is null"}));

  using ranking = lf_arg_sort_desc;
  expect_abi_rules(lf_arg_sort_build, sized<ranking>(), {&ranking::in, &ranking::out},
                   offsetof(ranking, less));

  using chosen = lf_sort_desc;
  chosen counted =
      expect_abi_rules(lf_sort_build, sized<chosen>(), {&chosen::in, &chosen::out}, offsetof(chosen, less));
  counted.flags = LF_SORT_BIT_RANGE;
  EXPECT_TRUE(is_refusal(try_build(lf_sort_build, counted), LF_UNSUPPORTED, {"unknown flags"}));
  counted.flags = LF_SORT_OVERWRITE_INPUT;
  counted.future_count = new_buffer();
  EXPECT_TRUE(is_accepted(lf_sort_build, counted));
  auto segments = sized<lf_segments>();
  segments.kind = LF_SEGMENTS_FIXED;
  segments.length = next_slot++;
  counted.segments = &segments;
  EXPECT_TRUE(is_refusal(try_build(lf_sort_build, counted), LF_INVALID, {"no future count"}));
}

TEST_F(AlgorithmDescription, OfTopK) {
  using desc = lf_top_k_desc;
  desc smallest = sized<desc>();
  smallest.flags = LF_TOP_K_SMALLEST;
  desc reserving = expect_abi_rules(lf_top_k_build, smallest, {&desc::in, &desc::out, &desc::out_indices},
                                    offsetof(desc, less));
  reserving.reserved = 1;
  EXPECT_TRUE(is_refusal(try_build(lf_top_k_build, reserving), LF_UNSUPPORTED, {"reserved"}));
}

TEST_F(AlgorithmDescription, OfSearchesAndForEach) {
  using search = lf_search_desc;
  for (const auto build : {lf_lower_bound_build, lf_upper_bound_build}) {
    search reserving = expect_abi_rules(build, sized<search>(), {&search::sorted, &search::in, &search::out},
                                        offsetof(search, less));
    reserving.reserved = 1;
    EXPECT_TRUE(is_refusal(try_build(build, reserving), LF_UNSUPPORTED, {"reserved"}));
  }
  using by_row = lf_row_search_desc;
  for (const auto build : {lf_lower_bound_by_row_build, lf_upper_bound_by_row_build}) {
    expect_abi_rules(build, sized<by_row>(), {&by_row::sorted, &by_row::in, &by_row::out},
                     offsetof(by_row, less));
  }
  using find = lf_find_if_desc;
  expect_abi_rules(lf_find_if_build, sized<find>(), {&find::in, &find::out_index}, offsetof(find, out_found));
  using sorted = lf_is_sorted_desc;
  expect_abi_rules(lf_is_sorted_build, sized<sorted>(), {&sorted::in, &sorted::out},
                   offsetof(sorted, out_index));

  using extremum = lf_extremum_desc;
  for (const auto build : {lf_arg_min_build, lf_arg_max_build}) {
    expect_abi_rules(build, sized<extremum>(), {&extremum::in, &extremum::out, &extremum::out_index},
                     offsetof(extremum, future_count));
  }

  auto op = sized<lf_op_desc>();
  op.flags = LF_OP_NO_RESULT;
  op.entry = "[](int) {}";
  auto visit = sized<lf_for_each_desc>();
  visit.op = lf_op_create(builder, &op);
  visit = expect_abi_rules(lf_for_each_build, visit, {&lf_for_each_desc::in},
                           offsetof(lf_for_each_desc, future_count));
  op.result = i32;
  visit.op = lf_op_create(builder, &op);
  EXPECT_TRUE(
      is_refusal(try_build(lf_for_each_build, visit), LF_INVALID, {"LF_OP_NO_RESULT has a result type"}));
}

class Misfit : public testing::Test {
 protected:
  template <class Build>
  static testing::AssertionResult is_refused(const Build& build, phrases wanted) {
    return throws([&] { std::ignore = build(); }, error_code::invalid, wanted);
  }

  jit::target host{jit::backend::host};
  jit::buffer<int32_t> in, out, counts;
  jit::buffer<float> reals;
  jit::buffer<std::complex<float>> complexes;
  jit::buffer<interval> structs;
  jit::value<int32_t> constant;
  jit::iterator nowhere = jit::discard_iterator<int32_t>();
  jit::size size;
  jit::identity truth;
};

TEST_F(Misfit, OffsetsAndFutureCountsAreIntegersThatCanBeRead) {
  const auto reducing = [&](const jit::segments& cuts) {
    return [this, cuts] { return jit::build_segmented_reduce(host, in, cuts, out); };
  };
  EXPECT_TRUE(is_refused(reducing(jit::offset_segments(reals, size)), {"offsets", "integer", "float"}));
  EXPECT_TRUE(is_refused(reducing(jit::range_segments(in, nowhere, size)), {"ends", "cannot be read"}));
  EXPECT_TRUE(is_refused([&] { return jit::build_transform(host, in, out, truth, {reals}); },
                         {"future count", "integer"}));
  EXPECT_TRUE(is_refused([&] { return jit::build_arg_min(host, in, out, counts, {nowhere}); },
                         {"future count", "cannot be read"}));
}

TEST_F(Misfit, PredicatesTakeTheItemsAndGiveATruth) {
  const jit::op gives_struct = jit::make_op<interval>("[](auto...) { return interval{}; }");
  EXPECT_TRUE(is_refused([&] { return jit::build_select(host, in, out, counts, jit::less{}); }, {"takes 2"}));
  EXPECT_TRUE(is_refused([&] { return jit::build_select(host, in, out, counts, gives_struct); },
                         {"predicate", "to bool"}));
  EXPECT_TRUE(is_refused([&] { return jit::build_select(host, structs, structs, counts, truth); },
                         {"interval", "to bool"}));
  EXPECT_TRUE(is_refused([&] { return jit::build_select_flagged(host, in, complexes, out, counts); },
                         {"flags", "to bool"}));
  EXPECT_TRUE(
      is_refused([&] { return jit::build_unique(host, in, out, counts, jit::negate{}); }, {"takes 1"}));
  EXPECT_TRUE(is_refused([&] { return jit::build_inclusive_scan_by_key(host, structs, in, out); },
                         {"equal_to", "interval"}));
  EXPECT_TRUE(
      is_refused([&] { return jit::build_lower_bound(host, jit::zip_iterator(in, in), size, in, out); },
                 {"cannot compare"}));
  EXPECT_TRUE(is_refused([&] { return jit::build_arg_max(host, complexes, complexes, counts); },
                         {"arg_max", "complex"}));
}

TEST_F(Misfit, OutputsCanBeWrittenAndHoldTheirResults) {
  EXPECT_TRUE(is_refused([&] { return jit::build_select(host, in, out, constant, truth); },
                         {"counts cannot be written"}));
  EXPECT_TRUE(is_refused([&] { return jit::build_select(host, in, out, structs, truth); },
                         {"counts", "does not convert"}));
  EXPECT_TRUE(is_refused([&] { return jit::build_partition(host, in, out, structs, counts, truth); },
                         {"output of the rest", "does not convert"}));
  EXPECT_TRUE(is_refused([&] { return jit::build_unique_by_key(host, in, in, constant, out, counts); },
                         {"output of keys cannot be written"}));
  EXPECT_TRUE(is_refused([&] { return jit::build_unique_by_key(host, in, structs, out, out, counts); },
                         {"the output", "interval does not convert"}));
  EXPECT_TRUE(is_refused([&] { return jit::build_reduce_by_key(host, in, in, structs, out, counts); },
                         {"keys", "does not convert"}));
  EXPECT_TRUE(is_refused([&] { return jit::build_run_length_encode(host, in, out, structs, counts); },
                         {"lengths", "does not convert"}));
  EXPECT_TRUE(is_refused([&] { return jit::build_arg_min(host, in, out, structs); },
                         {"indices", "does not convert"}));
}

TEST_F(Misfit, HistogramsTakeRealNumbers) {
  const auto counting = [&](const jit::iterator& samples, const jit::bins& bins) {
    return [this, samples, bins] { return jit::build_histogram(host, samples, bins, out); };
  };
  const jit::value<bool> flag;
  const jit::value<int32_t> of_floats(jit::type_of<float>());
  EXPECT_TRUE(is_refused(counting(complexes, jit::bin_edges(in, size)), {"samples", "real numbers"}));
  EXPECT_TRUE(is_refused(counting(in, jit::bin_edges(structs, size)), {"edges", "real numbers"}));
  EXPECT_TRUE(is_refused(counting(in, jit::even_bins(size, flag, flag)), {"levels", "not bool"}));
  EXPECT_TRUE(is_refused(counting(in, jit::even_bins(size, constant, of_floats)), {"of one type"}));
}

TEST_F(Misfit, OnlyForEachTakesAnOpWithNoResultAndItTakesNoBuiltIn) {
  const jit::op none = jit::make_op<void>("[](auto...) {}");
  const auto lacks_a_result = [](const auto& build) { return is_refused(build, {"has no result"}); };
  EXPECT_TRUE(lacks_a_result([&] { return jit::build_transform(host, in, out, none); }));
  EXPECT_TRUE(lacks_a_result([&] { return jit::build_reduce(host, in, out, none); }));
  EXPECT_TRUE(lacks_a_result([&] {
    return jit::build_reduce(host, in, out, none, jit::no_init, {.accumulator = jit::type_of<int>()});
  }));
  EXPECT_TRUE(
      lacks_a_result([&] { return jit::build_reduce(host, jit::transform_iterator(in, none), out); }));
  EXPECT_TRUE(lacks_a_result([&] { return jit::build_reduce(host, jit::generate_iterator(none), out); }));
  EXPECT_TRUE(
      lacks_a_result([&] { return jit::build_reduce(host, in, jit::transform_output_iterator(out, none)); }));
  EXPECT_TRUE(lacks_a_result([&] { return jit::build_select(host, in, out, counts, none); }));
  EXPECT_TRUE(lacks_a_result([&] { return jit::build_unique(host, in, out, counts, none); }));
  EXPECT_TRUE(lacks_a_result([&] { return jit::build_lower_bound(host, in, size, in, out, none); }));
  EXPECT_TRUE(is_refused([&] { return jit::build_for_each(host, in, jit::negate{}); }, {"no effect"}));
}

}  // namespace
}  // namespace lanefold::test
