#include "storage/support/sample_calls.hpp"

namespace lanefold::test {
namespace {

using namespace samples;

sample_plan weighted_histogram() {
  return {"weighted-histogram",
          [] {
            return jit::build_weighted_histogram(host, buffer(), buffer(), jit::bin_edges(buffer(), {}),
                                                 buffer());
          },
          expect_call(3, {{{3, 8, 4}}, {{7, 2, 6}}, {{0, 5, 10}}, {{2}}, result({13, 2})}), 3};
}

sample_plan channel_histogram() {
  return {
      "channel-histogram",
      [] { return jit::build_channel_histogram(host, buffer(), {}, jit::bin_edges(buffer(), {}), buffer()); },
      expect_call(3, {{{3, 8, 4}}, {{3}}, {{0, 5, 10}}, {{2}}, result({1, 0, 0, 1, 1, 0})}), 3};
}

sample_plan scatter_reduce() {
  return {"scatter-reduce", [] { return jit::build_scatter_reduce(host, buffer(), buffer(), buffer(), {}); },
          expect_call(3, {{{1, 0, 1}}, {{7, 2, 6}}, result({2, 13}), {{2}}}), 3};
}

sample_plan group_by() {
  return {"group-by",
          [] { return jit::build_group_by(host, buffer(), buffer(), buffer(), buffer(), buffer()); },
          expect_call(3, {{{9, 4, 9}}, {{7, 2, 6}}, result({4, 9}), result({2, 13}), result({2})}), 3};
}

sample_plan row_search() {
  return {"row-search",
          [] { return jit::build_lower_bound_by_row(host, buffer(), {}, buffer(), buffer(), {}); },
          expect_call(2, {{{1, 5, 2, 9}}, {{4}}, {{5, 10}}, result({1, 2}), {{2}}}), 3};
}

sample_plan gathered_rows() {
  return {"gather-rows", [] { return jit::build_gather_rows(host, buffer(), {}, buffer(), buffer(), {}); },
          expect_call(2, {{{1, 5, 2, 9}}, {{4}}, {{1}}, result({2, 9}), {{2}}}), 3};
}

sample_plan reversed_rows() {
  const auto build = [] {
    return jit::build_segmented_inclusive_scan(
        host, buffer(), jit::row_segments(buffer(), {}, {}), buffer(), jit::plus{}, buffer(),
        {.init_per_segment = true, .total = buffer(), .reverse = true});
  };
  return {
      "reversed-rows", build,
      expect_call(
          4,
          {{{1, 2, 3, 4}}, {{0, 2}}, {{1}}, {{2}}, result({14, 26, 13, 24}), {{10, 20}}, result({14, 26})}),
      3};
}

sample_plan recurrence() {
  const auto build = [] {
    const jit::iterator states = jit::zip_iterator(jit::discard_iterator<int64_t>(), buffer());
    const jit::iterator steps = jit::zip_iterator(buffer(), buffer());
    return jit::build_inclusive_scan(host, steps, states, jit::compose_affine{});
  };
  return {"compose-affine", build, expect_call(3, {{{9, 2, 3}}, {{1, 4, 5}}, result({1, 6, 23})}), 3};
}

sample_plan chosen_sort() {
  return {"sort", [] { return jit::build_sort(host, buffer(), buffer(), jit::greater{}); },
          expect_call(3, {{{4, 9, 2}}, result({9, 4, 2})}), 3};
}

sample_plan counted_sort() {
  const auto build = [] {
    return jit::build_sort(host, buffer(), buffer(), jit::less{}, {.future_count = buffer()});
  };
  return {"counted-sort", build, expect_call(3, {{{9, 4, 2}}, result({4, 9, -1}), {{2}}}), 3};
}

sample_plan overwriting_sort() {
  const auto build = [] {
    return jit::build_sort(host, buffer(), buffer(), jit::less{}, {}, jit::sort_input::overwritten);
  };
  return {"overwriting-sort", build, expect_call(3, {{{9, 4, 2}}, result({2, 4, 9})}), 3};
}

sample_plan top_k() {
  const auto build = [] {
    return jit::build_segmented_top_k(host, buffer(), jit::fixed_segments({}), buffer(), buffer(), {});
  };
  return {"top-k", build,
          expect_call(5, {{{4, 9, 2, 7, 7}}, {{3}}, result({9, 4, 7, 7}), result({1, 0, 0, 1}), {{2}}}), 3};
}

sample_plan merged_pairs() {
  const auto build = [] {
    return jit::build_merge_by_key(host, buffer(), buffer(), {}, buffer(), buffer(), {}, buffer(), buffer(),
                                   jit::greater{});
  };
  return {
      "merge-by-key", build,
      expect_call(3, {{{9, 2}}, {{1, 2}}, {{2}}, {{4}}, {{3}}, {{1}}, result({9, 4, 2}), result({1, 3, 2})}),
      3};
}

sample_plan difference_of_sets() {
  return {"set-difference",
          [] { return jit::build_set_difference(host, buffer(), {}, buffer(), {}, buffer(), buffer()); },
          expect_call(4, {{{2, 4, 9}}, {{3}}, {{4}}, {{1}}, result({2, 9}), result({2})}), 3};
}

sample_plan repeated_items() {
  return {"repeat", [] { return jit::build_repeat(host, buffer(), buffer(), {}, buffer()); },
          expect_call(3, {{{4, 9}}, {{1, 2}}, {{2}}, result({4, 9, 9})}), 3};
}

sample_plan adjacent_difference() {
  return {"adjacent-difference", [] { return jit::build_adjacent_difference(host, buffer(), buffer()); },
          expect_call(3, {{{4, 9, 2}}, result({4, 5, -7})}), 3};
}

sample_plan shifted_and_combined() {
  const auto build = [] {
    const jit::op weigh = jit::make_op<int64_t>("[](long x, long y) { return 10 * x + y; }");
    return jit::build_transform(host, jit::shifted_iterator(buffer()),
                                jit::combine_output_iterator(buffer(), buffer(), weigh), jit::identity{});
  };
  return {"shifted-and-combined", build,
          expect_call(4, {{{4, 5, 6, 7}}, {{1, 2}}, result({1, 42, 3, 64}), {{1, 2, 3, 4}}}), 3};
}

sample_plan layouts() {
  const auto build = [] {
    return jit::build_transform(host, jit::layout_iterator<2>(buffer(), /*is_transposed=*/true),
                                jit::layout_iterator<1>(buffer()), jit::identity{});
  };
  return {"layouts", build,
          expect_call(4, {{{4, 5, 6, 7}}, {{0, 2, 2, 1, 2}}, result({7, 5, 6, 4}), {{3, 4, -1}}}), 3};
}

sample_plan first_hit() {
  const auto build = [] {
    return jit::build_find_if(host, buffer(), buffer(), jit::make_op<bool>("[](long x) { return x > 5; }"),
                              {.out_found = buffer()});
  };
  return {"find-if", build, expect_call(4, {{{4, 2, 9, 7}}, result({2}), result({1})}), 3};
}

sample_plan sortedness() {
  return {
      "is-sorted",
      [] { return jit::build_is_sorted(host, buffer(), buffer(), jit::greater{}, {.out_index = buffer()}); },
      expect_call(3, {{{9, 2, 4}}, result({0}), result({2})}), 3};
}

sample_plan extrema_of_segments() {
  return {"segmented-extremum",
          [] {
            return jit::build_segmented_arg_min(host, buffer(), jit::fixed_segments({}), buffer(), buffer(),
                                                jit::greater{});
          },
          expect_call(4, {{{4, 9, 7, 2}}, {{2}}, result({9, 7}), result({1, 0})}), 3};
}

sample_plan shuffled_sum() {
  return {"shuffle", [] { return jit::build_reduce(host, jit::shuffle_iterator(), buffer()); },
          expect_call(5, {{{5, 42}}, result({10})}), 3};
}

sample_plan distinct_scatter() {
  return {"distinct-scatter",
          [] {
            const jit::iterator out = jit::permutation_iterator(buffer(), jit::distinct_iterator(buffer()));
            return jit::build_transform(host, buffer(), out, jit::identity{});
          },
          expect_call(2, {{{7, 2}}, result({2, 7}), {{1, 0}}}), 3};
}

sample_plan team_transform() {
  const auto build = [] {
    const jit::op sum = jit::make_op<int64_t>("[](long x) { return lanefold::warp_reduce(x); }",
                                              "#include <lanefold/collectives.hpp>");
    return jit::build_team_transform({jit::backend::simulator}, buffer(), buffer(), {}, sum);
  };
  return {"team-transform", build, expect_call(32, {{items(32, 2)}, result(items(32, 64)), {{32}}}), 3};
}

sample_plan team_for_each() {
  const auto build = [] {
    const jit::op add = jit::make_stateful_op<void, int64_t*>(
        "[](long* sum, long x) { atomicAdd(sum, x * lanefold::team_size()); }",
        "#include <lanefold/collectives.hpp>");
    return jit::build_team_for_each({jit::backend::simulator}, buffer(), {}, add);
  };
  const auto check = [](const owned_plan& plan) {
    int64_t sum = 0;
    expect_call(64, {{items(64, 2)}, {{32}}, {{reinterpret_cast<int64_t>(&sum)}}})(plan);
    EXPECT_EQ(sum, 64 * 2 * 32);
  };
  return {"team-for-each", build, check, 3};
}

}  // namespace

std::vector<sample_plan> version_3_samples() {
  return {weighted_histogram(),
          channel_histogram(),
          scatter_reduce(),
          group_by(),
          row_search(),
          gathered_rows(),
          reversed_rows(),
          recurrence(),
          chosen_sort(),
          counted_sort(),
          overwriting_sort(),
          top_k(),
          merged_pairs(),
          difference_of_sets(),
          repeated_items(),
          adjacent_difference(),
          shifted_and_combined(),
          layouts(),
          first_hit(),
          sortedness(),
          extrema_of_segments(),
          distinct_scatter(),
          shuffled_sum(),
          team_transform(),
          team_for_each()};
}

}  // namespace lanefold::test
