// Work that each item has its own amount of, shared out evenly. docs/merges.md states the semantics.
#pragma once

#include <lanefold/algorithms/merge/expand/host.hpp>
#include <lanefold/algorithms/merge/expand/kernel.hpp>
#include <lanefold/algorithms/merge/expand/schedule.hpp>
#include <lanefold/calls/dispatch.hpp>
#include <lanefold/calls/ranges.hpp>
#include <lanefold/scratch.hpp>

namespace lanefold {
namespace detail {

// True if there is no mistake in the counts, or in the inputs that go with them.
template <class Backend, class Counts, class... Inputs>
constexpr bool can_expand() {
  if constexpr (report<find_input_mistake<Backend, int64, Counts, Inputs...>()>()) {
    constexpr bool are_integers = is_integer<value_of<Counts>> && sizeof(value_of<Counts>) <= sizeof(int64);
    static_assert(are_integers, "lanefold: the counts must be an input of integers");
    return are_integers;
  } else {
    return false;
  }
}

// Likewise in the iterators to the ranges of a batched copy.
template <class Source, class Destination>
constexpr bool can_copy_ranges() {
  constexpr bool are_iterators = access::is_readable<Source>() && random_access<Destination>;
  static_assert(are_iterators,
                "lanefold: each source and destination must be an iterator, such as a pointer; "
                "give untyped memory as std::byte*");
  if constexpr (are_iterators) {
    return report<first_mistake(
        {unless(item<value_of<Source>>, mistake::item), output_mistake<Destination, value_of<Source>>})>();
  } else {
    return false;
  }
}

}  // namespace detail

// `out` gets counts[i] copies of in[i], for each of the `in_count` items in turn. The counts must add up to
// `size`.
template <class Backend, class In, class Counts, class Out, class... Options>
  requires detail::direct_call<Backend, In, Counts, Out>
void repeat(Backend backend, In in, Counts counts, detail::integer_argument in_count, Out out,
            detail::integer_argument size, Options... options) {
  using namespace detail;
  using item = value_of<input_type<In>>;
  if constexpr (can_expand<Backend, input_type<Counts>, input_type<In>>()) {
    if constexpr (report<first_mistake(
                      {output_mistake<output_type<Out>, item>, scratch_option_mistake<Options...>})>()) {
      const repeat_job<input_type<In>, input_type<Counts>, output_type<Out>> job{
          native_input(in), native_input(counts), native_iterator(out), in_count};
      detail::dispatch(backend, job, repeat_scheduler(sizeof(value_of<input_type<Counts>>), sizeof(item)),
                       terms_of(int64{size}, options...).with({size, in_count}),
                       operand{job.in, in_count, operand_role::looked_up_input},
                       operand{job.counts, in_count, operand_role::counts},
                       operand{job.out, every_item, operand_role::results});
    }
  }
}

// Copies counts[i] items from the iterator sources[i] to the iterator destinations[i], for each of the
// ranges.
template <class Backend, class Sources, class Destinations, class Counts, class... Options>
  requires detail::direct_call<Backend, Sources, Destinations, Counts>
void batched_copy(Backend backend, Sources sources, Destinations destinations, Counts counts,
                  detail::integer_argument range_count, Options... options) {
  using namespace detail;
  if constexpr (can_expand<Backend, input_type<Counts>, input_type<Sources>, input_type<Destinations>>()) {
    using job_type = batched_copy_job<input_type<Sources>, input_type<Destinations>, input_type<Counts>>;
    if constexpr (can_copy_ranges<typename job_type::source, typename job_type::destination>() &&
                  report<scratch_option_mistake<Options...>>()) {
      const job_type job{native_input(sources), native_input(destinations), native_input(counts)};
      detail::dispatch(backend, job, batched_copy_scheduler(sizeof(value_of<input_type<Counts>>)),
                       terms_of(int64{range_count}, options...),
                       operand{job.sources, every_item, operand_role::looked_up_input},
                       operand{job.destinations, every_item, operand_role::looked_up_input},
                       operand{job.counts, every_item, operand_role::counts});
    }
  }
}

LANEFOLD_TAKES_RANGES(repeat)
LANEFOLD_TAKES_RANGES(batched_copy)

}  // namespace lanefold
