// Folds of items that belong together but do not lie together. docs/groups.md states the semantics.
#pragma once

#include <lanefold/algorithms/group/index_check.hpp>
#include <lanefold/calls/group_call.hpp>
#include <lanefold/calls/ranges.hpp>
#include <lanefold/histogram.hpp>

namespace lanefold {

// For each g below `size`: out[g] = the fold of init and of the items whose index is g, in their order.
template <class Backend, class Indices, class In, class Out, class Count, class Op = plus,
          class Init = no_init_t, class... Options>
  requires detail::direct_call<Backend, Indices, In, Out, Op>
void scatter_reduce(Backend backend, Indices indices, In in, Out out, detail::integer_argument size,
                    Count count, Op op = {}, Init init = Init(), Options... options) {
  using namespace detail;
  using types =
      fold_call<fold_kind::reduce, fold_scope::segments, Backend, In, Out, Count, Op, Init, Options...>;
  if constexpr (can_fold_groups<types, Count, find_input_mistake<Backend, Count, input_type<Indices>>()>()) {
    using Index = value_of<input_type<Indices>>;
    static_assert(is_integer<Index> && sizeof(Index) <= 8,
                  "lanefold: the indices must be integers of at most 64 bits; for other keys use group_by");
    const indexed_groups<input_type<Indices>> groups{native_input(indices), size};
    fold_numbered_groups<typename types::accumulator>(
        backend, groups, native_input(in), native_iterator(out), native_operator(op), native_init(init),
        check_group_count,
        terms_of(count, options...)
            .with({bound_of(count), groups.count}, group_index_check<input_type<Indices>>{groups}),
        operand{groups.source, every_item, operand_role::keys});
  }
}

// For each distinct key, from the lowest up: the key, and the fold of init and of its items in their order.
// *out_count is the number of those keys.
template <class Backend, class Keys, class In, class OutKeys, class Out, class OutCount, class Count,
          class Op = plus, class Init = no_init_t, class... Options>
  requires detail::direct_call<Backend, Keys, In, OutKeys, Out, OutCount, Op>
void group_by(Backend backend, Keys keys, In in, OutKeys out_keys, Out out, OutCount out_count, Count count,
              Op op = {}, Init init = Init(), Options... options) {
  using namespace detail;
  using types =
      fold_call<fold_kind::reduce, fold_scope::whole, Backend, In, Out, Count, Op, Init, Options...>;
  if constexpr (can_fold_groups<types, Count, find_input_mistake<Backend, Count, input_type<Keys>>()>()) {
    using Key = value_of<input_type<Keys>>;
    static_assert(
        has_digits<Key>,
        "lanefold: a group's key must be a real number, an enum, or a tuple of those in at most 32 bytes");
    if constexpr (has_digits<Key> && report<first_mistake({output_mistake<output_type<OutKeys>, Key>,
                                                           narrowing_mistake<output_type<OutKeys>, Key>,
                                                           count_output_mistake<output_type<OutCount>>})>()) {
      const keyed_output<output_type<OutKeys>, typename types::out, output_type<OutCount>> outputs{
          bounded(out_keys), bounded(out), native_iterator(out_count)};
      fold_keyed_groups<typename types::accumulator>(backend, native_input(keys), native_input(in), outputs,
                                                     native_operator(op), native_init(init),
                                                     terms_of(count, options...));
    }
  }
}

// out[b] = the sum of the weights of the samples that fall in bin b.
template <class Backend, class In, class Weights, class Bins, class Out, class Count, class... Options>
  requires detail::direct_call<Backend, In, Weights, Out>
void weighted_histogram(Backend backend, In in, Weights weights, Bins bins, Out out, Count count,
                        Options... options) {
  using namespace detail;
  using types = fold_call<fold_kind::reduce, fold_scope::whole, Backend, Weights, Out, Count, plus, no_init_t,
                          Options...>;
  if constexpr (can_fold_groups<types, Count, find_binning_mistake<Backend, In, Bins, Count>()>()) {
    using T = typename types::accumulator;
    static_assert(is_number<T>, "lanefold: a histogram's weights must be summed as numbers");
    with_bins(bins, [&]<class Native>(const Native& native, const auto& check, const auto&... edges) {
      const binned_groups<false, Native, input_type<In>> groups{native, native_input(in)};
      fold_numbered_groups<T>(backend, groups, native_input(weights), native_iterator(out), plus{}, no_init,
                              check_weighted_bins,
                              terms_of(count, options...).with({bound_of(count), native.count}, check),
                              operand{groups.source, every_item, operand_role::input}, edges...);
    });
  }
}

// The channels take turns with the `count` samples, as an image's colours do. out[c * bins.count + b] = how
// many samples of channel c fall in bin b.
template <class Backend, class In, class Bins, class Out, class... Options>
  requires detail::direct_call<Backend, In, Out>
void channel_histogram(Backend backend, In in, detail::integer_argument channels, Bins bins, Out out,
                       detail::integer_argument count, Options... options) {
  using namespace detail;
  if constexpr (report<first_mistake({find_binning_mistake<Backend, In, Bins, int64>(),
                                      count_output_mistake<output_type<Out>>,
                                      scratch_option_mistake<Options...>})>()) {
    with_bins(bins, [&]<class Native>(const Native& native, const auto& check, const auto&... edges) {
      const binned_groups<true, Native, input_type<In>> groups{native, native_input(in), channels};
      fold_numbered_groups<int64>(
          backend, groups, constant_iterator(int64{1}), exact_output(native_iterator(out)), plus{}, no_init,
          check_channels, terms_of(int64{count}, options...).with({count, native.count, channels}, check),
          operand{groups.source, every_item, operand_role::input}, edges...);
    });
  }
}

LANEFOLD_TAKES_RANGES(scatter_reduce)
LANEFOLD_TAKES_RANGES(group_by)
LANEFOLD_TAKES_RANGES(weighted_histogram)
LANEFOLD_TAKES_RANGES(channel_histogram)

}  // namespace lanefold
