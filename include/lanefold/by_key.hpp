// Scans and reduces whose segments are runs of equal keys. docs/algorithms.md states the semantics.
#pragma once

#include <lanefold/algorithms/fold/segmented/host.hpp>
#include <lanefold/algorithms/fold/segmented/kernel.hpp>
#include <lanefold/algorithms/fold/segmented/run_lengths.hpp>
#include <lanefold/algorithms/fold/segmented/schedule.hpp>
#include <lanefold/calls/fold_call.hpp>
#include <lanefold/calls/open_ended.hpp>
#include <lanefold/calls/ranges.hpp>
#include <lanefold/scratch.hpp>

namespace lanefold {
namespace detail {

template <class Types, class Backend, class Keys, class Count, class... Options>
constexpr mistake find_keyed_mistake() {
  constexpr mistake found =
      first_mistake({find_input_mistake<Backend, Count, input_type<Keys>>(), Types::find_mistake()});
  if constexpr (found != mistake::none) {
    return found;
  } else {
    return equality_mistake<decltype(key_equal_among(declval<Options>()...)), input_type<Keys>>;
  }
}

template <class Keys, class... Options>
auto runs_of(const Keys& keys, const Options&... options) {
  return key_runs<input_type<Keys>, decltype(key_equal_among(options...))>{native_input(keys),
                                                                           key_equal_among(options...)};
}

template <fold_kind Kind, class Backend, class Keys, class In, class Out, class Count, class Op, class Init,
          class... Options>
void scan_by_key(const Backend& backend, const Keys& keys, const In& in, const Out& out, const Count& count,
                 const Op& op, const Init& init, const Options&... options) {
  using types = fold_call<Kind, fold_scope::runs, Backend, In, Out, Count, Op, Init, Options...>;
  if constexpr (report<find_keyed_mistake<types, Backend, Keys, Count, Options...>()>()) {
    using T = typename types::accumulator;
    const segmented_job<T, Kind, decltype(runs_of(keys, options...)), typename types::in, typename types::out,
                        typename types::op, typename types::init>
        job{runs_of(keys, options...), native_input(in), native_iterator(out), native_operator(op),
            native_init(init)};
    detail::dispatch(backend, in_direction<Options...>(job), key_scheduler(sizeof(T)),
                     terms_of(count, options...), operand{job.segments.keys, every_item, operand_role::keys},
                     operand{job.in, every_item, operand_role::input},
                     operand{job.out, every_item, operand_role::output},
                     operand{job.init, 1, operand_role::segment_init}, captures_of(job.op),
                     captures_of(job.segments.equal));
  }
}

}  // namespace detail

// out[i] = init op in[first] op ... op in[i], where `first` begins the run of keys[i].
template <class Backend, class Keys, class In, class Out, class Count, class Op = plus,
          class Init = no_init_t, class... Options>
  requires detail::direct_call<Backend, Keys, In, Out, Op>
void inclusive_scan_by_key(Backend backend, Keys keys, In in, Out out, Count count, Op op = {},
                           Init init = Init(), Options... options) {
  detail::scan_by_key<detail::fold_kind::inclusive_scan>(backend, keys, in, out, count, op, init, options...);
}

// out[i] = init op in[first] op ... op in[i - 1]. It needs an init.
template <class Backend, class Keys, class In, class Out, class Count, class Op = plus,
          class Init = no_init_t, class... Options>
  requires detail::direct_call<Backend, Keys, In, Out, Op>
void exclusive_scan_by_key(Backend backend, Keys keys, In in, Out out, Count count, Op op = {},
                           Init init = Init(), Options... options) {
  detail::scan_by_key<detail::fold_kind::exclusive_scan>(backend, keys, in, out, count, op, init, options...);
}

// For each run: its first key, and the fold of init and its items. *out_count is the number of runs.
template <class Backend, class Keys, class In, class OutKeys, class Out, class OutCount, class Count,
          class Op = plus, class Init = no_init_t, class... Options>
  requires detail::direct_call<Backend, Keys, In, OutKeys, Out, OutCount, Op>
void reduce_by_key(Backend backend, Keys keys, In in, OutKeys out_keys, Out out, OutCount out_count,
                   Count count, Op op = {}, Init init = Init(), Options... options) {
  using namespace detail;
  using types = fold_call<fold_kind::reduce, fold_scope::runs, Backend, In, Out, Count, Op, Init, Options...>;
  if constexpr (report<find_keyed_mistake<types, Backend, Keys, Count, Options...>()>()) {
    if constexpr (report<first_mistake({output_mistake<output_type<OutKeys>, value_of<input_type<Keys>>>,
                                        count_output_mistake<output_type<OutCount>>})>()) {
      using T = typename types::accumulator;
      using outputs = keyed_output<output_type<OutKeys>, typename types::out, output_type<OutCount>>;
      segmented_job<T, fold_kind::reduce, decltype(runs_of(keys, options...)), typename types::in, outputs,
                    typename types::op, typename types::init>
          job{runs_of(keys, options...), native_input(in),
              outputs{bounded(out_keys), bounded(out), native_iterator(out_count)}, native_operator(op),
              native_init(init)};
      const int64 bound = bound_of(count);
      constexpr int key_bytes = sizeof(value_of<input_type<Keys>>);
      const scheduler algorithm = is_same<Op, add_ones> ? run_length_scheduler(key_bytes)
                                                        : reduce_by_key_scheduler(key_bytes, sizeof(T));
      dispatch_open_ended(backend, job, algorithm, terms_of(count, options...),
                          operand{job.segments.keys, every_item, operand_role::keys},
                          operand{job.in, every_item, operand_role::input},
                          open_ended(job.out.keys, job.out.count, bound, operand_role::result_keys),
                          open_ended(job.out.values, job.out.count, bound, operand_role::results),
                          operand{job.out.count, 1, operand_role::result_count},
                          operand{job.init, 1, operand_role::segment_init}, captures_of(job.op),
                          captures_of(job.segments.equal));
    }
  }
}

// For each run of equal items: its first item, and its length. *out_count is the number of runs.
template <class Backend, class In, class Out, class OutLengths, class OutCount, class Count,
          class Equal = equal_to, class... Options>
  requires detail::direct_call<Backend, In, Out, OutLengths, OutCount, Equal>
void run_length_encode(Backend backend, In in, Out out, OutLengths out_lengths, OutCount out_count,
                       Count count, Equal equal = {}, Options... options) {
  using namespace detail;
  if constexpr (report<first_mistake(
                    {scratch_option_mistake<Options...>, count_output_mistake<output_type<OutLengths>>})>()) {
    const auto exact_lengths = exact_output(native_iterator(out_lengths));
    const with_length<plain<decltype(exact_lengths)>> lengths{exact_lengths, known_length(out_lengths)};
    lanefold::reduce_by_key(backend, in, constant_iterator(int64{1}), out, lengths, out_count, count,
                            add_ones{}, no_init, accumulator<int64>, key_equal(equal), options...);
  }
}

LANEFOLD_TAKES_RANGES(inclusive_scan_by_key)
LANEFOLD_TAKES_RANGES(exclusive_scan_by_key)
LANEFOLD_TAKES_RANGES(reduce_by_key)
LANEFOLD_TAKES_RANGES(run_length_encode)

}  // namespace lanefold
