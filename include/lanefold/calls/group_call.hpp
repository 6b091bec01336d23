// From the arguments of a fold of groups to its job.
#pragma once

#include <lanefold/algorithms/group/dense/host.hpp>
#include <lanefold/algorithms/group/dense/kernel.hpp>
#include <lanefold/algorithms/group/dense/schedule.hpp>
#include <lanefold/algorithms/group/sums/host.hpp>
#include <lanefold/calls/fold_call.hpp>
#include <lanefold/calls/open_ended.hpp>

namespace lanefold::detail {

// Whether the types suit a fold of groups. If not, that is reported. `Types` is a fold_call.
template <class Types, class Count, mistake Others>
constexpr bool can_fold_groups() {
  if constexpr (report<first_mistake({Others, Types::find_mistake()})>()) {
    constexpr bool is_small = sizeof(typename Types::accumulator) <= max_group_accumulator_bytes;
    static_assert(integer_like<Count>, "lanefold: a call over groups takes no future count");
    static_assert(is_small, "lanefold: the accumulator of a group can have at most 128 bytes");
    return integer_like<Count> && is_small;
  } else {
    return false;
  }
}

template <class T, class Op>
inline constexpr bool needs_no_order = is_sum<unmarked_type<Op>, T> && sums_in_any_order(number_of<T>());

// `check` refuses the terms' sizes where they make no sense. The `sources` are the groups' operands.
template <class T, class Backend, class Groups, class In, class Out, class Op, class Init, class Terms,
          class... Sources>
void fold_numbered_groups(const Backend& backend, const Groups& groups, const In& in, const Out& out,
                          const Op& op, const Init& init, void (*check)(const call_sizes&),
                          const Terms& terms, const Sources&... sources) {
  check(terms.sizes);
  const int64 size = groups.size();
  const auto run = [&](const auto& job, const scheduler& algorithm) {
    detail::dispatch(
        backend, job, algorithm, terms, sources..., operand{in, every_item, operand_role::input},
        operand{out, size, operand_role::results},
        operand{init_iterator(init), is_per_segment<Init> ? size : 1, operand_role::segment_init},
        captures_of(op));
  };
  if constexpr (needs_no_order<T, Op>) {
    run(group_sums_job<T, Groups, In, Out, Op, Init>{groups, in, out, op, init},
        group_sums_scheduler(sizeof(T)));
  } else {
    run(sorted_groups_job<T, Groups, In, Out, Op, Init>{groups, in, out, op, init},
        numbered_groups_scheduler(sizeof(value_of<In>), sizeof(T)));
  }
}

template <class T, class Backend, class Keys, class In, class Out, class Op, class Init, class Terms>
void fold_keyed_groups(const Backend& backend, const Keys& keys, const In& in, const Out& out, const Op& op,
                       const Init& init, const Terms& terms) {
  using Key = value_of<Keys>;
  using sorting = sorted_groups_job<T, keyed_groups<Keys>, In, Out, Op, Init>;
  const auto run = [&](auto& job, Out& results, const scheduler& algorithm) {
    const int64 count = terms.sizes.count;
    dispatch_open_ended(backend, job, algorithm, terms, operand{keys, every_item, operand_role::keys},
                        operand{in, every_item, operand_role::input},
                        open_ended(results.keys, out.count, count, operand_role::result_keys),
                        open_ended(results.values, out.count, count, operand_role::results),
                        operand{out.count, 1, operand_role::result_count},
                        operand{init, 1, operand_role::segment_init}, captures_of(op));
  };
  sorting job{{keys}, in, out, op, init};
  constexpr int item_bytes = sizeof(value_of<In>);
  if constexpr (needs_no_order<T, Op> && may_be_dense(number_of<Key>())) {
    dense_keys_job<sorting> dense{job};
    run(dense, dense.job.out, dense_keys_scheduler(sizeof(Key), item_bytes, sizeof(T)));
  } else {
    run(job, job.out, sorted_groups_scheduler<true>(sizeof(Key), key_bits<Key>(), item_bytes, sizeof(T)));
  }
}

}  // namespace lanefold::detail
