// Maps whose op is called by a team of threads together, and so can call the warp and block collectives.
// docs/collectives.md states the semantics.
#pragma once

#include <lanefold/algorithms/map/teams/kernel.hpp>
#include <lanefold/algorithms/map/teams/schedule.hpp>
#include <lanefold/collectives.hpp>
#include <lanefold/core/integer_argument.hpp>
#include <lanefold/for_each.hpp>
#include <lanefold/transform.hpp>

namespace lanefold {
namespace detail {

// As `report`, for the mistakes that only these calls can have.
template <class Backend, class Count>
constexpr bool can_have_teams() {
  constexpr bool has_threads = !is_same<Backend, host_backend>;
  constexpr bool has_fixed_count = is_same<decltype(source_of(declval<Count>())), fixed_count>;
  static_assert(has_threads, "lanefold: the host back end has no teams: use CUDA or the simulator");
  static_assert(has_fixed_count, "lanefold: teams take no future count, since it must make whole teams");
  return has_threads && has_fixed_count;
}

template <class Backend, class Job, class Count, class In, class... Others>
void dispatch_to_teams(const Backend& backend, const Job& job, const Count& count, int64 team_size,
                       const In& in, const Others&... others) {
  if constexpr (can_have_teams<Backend, Count>()) {
    const auto terms = terms_of(count);
    detail::dispatch(backend, team_job<Job>{job}, team_map_scheduler(access::packets<In>().leaf_bytes),
                     terms.with({terms.sizes.count, team_size}), operand{in, every_item, operand_role::input},
                     others...);
  }
}

template <class Backend, class Out, class Count, class Op, class... Inputs>
void transform_in_teams(const Backend& backend, const Out& out, const Count& count,
                        integer_argument team_size, const Op& op, const Inputs&... inputs) {
  if constexpr (report<find_transform_mistake<Backend, Out, Count, Op, Inputs...>()>()) {
    const transform_job<1, decltype(zip_inputs(inputs...)), Out, Op> job{zip_inputs(inputs...), out, op};
    dispatch_to_teams(backend, job, count, team_size, job.inputs,
                      operand{out, every_item, operand_role::output}, captures_of(op));
  }
}

// The inputs come first and vary in number, so the other arguments are counted from the end.
template <class Backend, class Arguments, int... Input>
void team_transform_arguments(const Backend& backend, const Arguments& arguments, index_list<Input...>) {
  constexpr int inputs = sizeof...(Input);
  transform_in_teams(backend, native_iterator(get<inputs>(arguments)), get<inputs + 1>(arguments),
                     get<inputs + 2>(arguments), native_operator(get<inputs + 3>(arguments)),
                     native_input(get<Input>(arguments))...);
}

}  // namespace detail

// team_transform(backend, inputs..., out, count, team_size, op): out[i] = op(inputs[i]...), where each
// `team_size` consecutive items go to the threads of one team.
template <class Backend, class... Arguments>
  requires detail::direct_call<Backend, Arguments...>
// NOLINTNEXTLINE(performance-unnecessary-value-param): an array must decay to a pointer
void team_transform(Backend backend, Arguments... arguments) {
  constexpr int inputs = static_cast<int>(sizeof...(Arguments)) - 4;
  constexpr bool has_sizes = (0 + ... + int{detail::is_count<Arguments>}) >= 2;
  static_assert(inputs >= 0 && has_sizes,
                "lanefold: team_transform takes (back end, inputs..., output, count, team size, op)");
  if constexpr (inputs >= 0 && has_sizes) {
    const tuple<const Arguments&...> all(arguments...);
    detail::team_transform_arguments(backend, all, detail::make_index_list<inputs>{});
  }
}

// Likewise for a for_each.
template <class Backend, class In, class Count, class Function>
  requires detail::direct_call<Backend, In, Function>
void team_for_each(Backend backend, In in, Count count, detail::integer_argument team_size,
                   Function function) {
  using namespace detail;
  using items = decltype(visited_iterator(in));
  if constexpr (report<find_visit_mistake<Backend, items, Count, Function>()>()) {
    constexpr bool gives_copies = has_bools<value_of<items>> && takes_by_value<Function, value_of<items>>;
    const for_each_job<gives_copies, items, Function> job{visited_iterator(in), function};
    dispatch_to_teams(backend, job, count, team_size, job.in);
  }
}

LANEFOLD_TAKES_RANGES(team_transform)
LANEFOLD_TAKES_RANGES(team_for_each)

}  // namespace lanefold
