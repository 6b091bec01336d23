// Applies a function to every item. docs/algorithms.md states the semantics.
#pragma once

#include <lanefold/algorithms/map/adjacent_difference.hpp>
#include <lanefold/algorithms/map/transform/host.hpp>
#include <lanefold/algorithms/map/transform/kernel.hpp>
#include <lanefold/algorithms/map/transform/schedule.hpp>
#include <lanefold/algorithms/map/transposing/host.hpp>
#include <lanefold/algorithms/map/transposing/kernel.hpp>
#include <lanefold/algorithms/map/transposing/schedule.hpp>
#include <lanefold/calls/arguments.hpp>
#include <lanefold/calls/dispatch.hpp>
#include <lanefold/calls/mistakes.hpp>
#include <lanefold/calls/ranges.hpp>
#include <lanefold/iterators/counting.hpp>
#include <lanefold/iterators/zip.hpp>
#include <lanefold/scratch.hpp>

namespace lanefold {
namespace detail {

template <class Backend, class Out, class Count, class Op, class... Inputs>
constexpr mistake find_transform_mistake() {
  if constexpr (!backend<Backend>) {
    return mistake::backend;
  } else if constexpr (!is_count<Count>) {
    return is_number<Count> ? mistake::count : mistake::arguments;
  } else if constexpr (!(access::is_readable<Inputs>() && ...)) {
    return mistake::input;
  } else if constexpr (!(item<value_of<Inputs>> && ...)) {
    return mistake::item;
  } else if constexpr (!accepts_result<discard_iterator, unmarked_type<Op>, value_of<Inputs>...>()) {
    return mistake::transform_operator;
  } else if constexpr (!accepts_result<Out, unmarked_type<Op>, value_of<Inputs>...>()) {
    return mistake::output;
  } else {
    return mistake::none;
  }
}

template <class... Inputs>
auto zip_inputs(const Inputs&... inputs) {
  if constexpr (sizeof...(Inputs) == 0) {
    return constant_iterator(tuple<>{});
  } else {
    return zip_iterator<Inputs...>(inputs...);
  }
}

// Any layout of several dimensions may be transposed, since a template's strides are not part of its type.
template <class... Operands>
constexpr turned_operands find_turned_operands() {
  turned_operands turned;
  (turned.add(layout_rank<Operands> > 1, access::packets<Operands>().leaf_bytes), ...);
  return turned;
}

// Those of the first operand that is transposed.
template <class... Operands>
matrix_shape find_matrices(int64 count, const Operands&... operands) {
  matrix_shape found;
  const auto look_at = [&]<class Operand>(const Operand& each) {
    if constexpr (layout_rank<Operand> > 1) {
      if (found.height == 0) found = matrices_of(view_of(access::map_of(each)), count);
    }
  };
  (look_at(operands), ...);
  return found;
}

template <class Backend, class Out, class Count, class Op, class... Inputs>
void transform_inputs(const Backend& backend, const Out& out, const Count& count, const Op& op,
                      const Inputs&... inputs) {
  if constexpr (report<find_transform_mistake<Backend, Out, Count, Op, Inputs...>()>()) {
    using zipped = decltype(zip_inputs(inputs...));
    constexpr packet_facts packets = access::packets<zipped>();
    constexpr int length = transform_packet_length(packets.length, access::packets<Out>().length);
    const transform_job<length, zipped, Out, Op> job{zip_inputs(inputs...), out, op};
    const auto terms = terms_of(count);
    const operand read{job.inputs, every_item, operand_role::input};
    const operand written{job.out, every_item, operand_role::output};
    const auto run = [&](const auto& whole_job, const scheduler& algorithm, const auto& its_terms) {
      detail::dispatch(backend, whole_job, algorithm, its_terms, read, written, captures_of(op));
    };
    if constexpr (access::routes<Out>().is_whole) {
      run(scatter_job<has_indices<zipped>, plain<decltype(job)>>{job},
          scatter_scheduler(packets.leaf_bytes, length, has_indices<zipped>),
          terms.with(terms.sizes, keeps_last_items{}));
    } else {
      constexpr turned_operands turned = find_turned_operands<Inputs..., Out>();
      if constexpr (decltype(terms)::is_fixed && turned.fit_tiles()) {
        const matrix_shape matrices = find_matrices(terms.sizes.count, inputs..., out);
        if (matrices.height > 0) {
          return run(transposing_job<turned.places, plain<decltype(job)>>{job, matrices},
                     transposing_scheduler(packets.leaf_bytes, length, turned.bytes),
                     terms.with({terms.sizes.count, matrices.height, matrices.width}));
        }
      }
      run(job, transform_scheduler(packets.leaf_bytes, length, has_layouts<zipped>), terms);
    }
  }
}

// The inputs come first and vary in number, so the other arguments are counted from the end.
template <class Backend, class Arguments, int... Input>
void transform_arguments(const Backend& backend, const Arguments& arguments, index_list<Input...>) {
  constexpr int inputs = sizeof...(Input);
  transform_inputs(backend, native_iterator(get<inputs>(arguments)), get<inputs + 1>(arguments),
                   native_operator(get<inputs + 2>(arguments)), native_input(get<Input>(arguments))...);
}

template <class Backend, class In, class Out, class Count, class Op>
void subtract_neighbours(const Backend& backend, const In& in, const Out& out, const Count& count,
                         const Op& op) {
  if constexpr (report<first_mistake({find_transform_mistake<Backend, Out, Count, Op, In, In>(),
                                      find_transform_mistake<Backend, Out, Count, identity, In>()})>()) {
    constexpr int length = access::packets<Out>().length;
    using indices = zip_iterator<counting_iterator<int64>>;
    const transform_job<length, indices, Out, difference_at<side_of<Backend>, In, Out, Op>> job{
        indices(counting_iterator<int64>(0)), out, {in, op}};
    detail::dispatch(backend, job, transform_scheduler(access::packets<In>().leaf_bytes, length),
                     terms_of(count), operand{in, every_item, operand_role::input},
                     operand{out, every_item, operand_role::results}, captures_of(op));
  }
}

}  // namespace detail

// transform(backend, inputs..., out, count, op): out[i] = op(inputs[i]...)
template <class Backend, class... Arguments>
  requires detail::direct_call<Backend, Arguments...>
// NOLINTNEXTLINE(performance-unnecessary-value-param): an array must decay to a pointer
void transform(Backend backend, Arguments... arguments) {
  constexpr int inputs = static_cast<int>(sizeof...(Arguments)) - 3;
  if constexpr (detail::report<inputs >= 0 ? detail::mistake::none : detail::mistake::arguments>()) {
    const tuple<const Arguments&...> all(arguments...);
    detail::transform_arguments(backend, all, detail::make_index_list<inputs>{});
  }
}

// out[0] = in[0], and then out[i] = op(in[i], in[i - 1]).
template <class Backend, class In, class Out, class Count, class Op = minus>
  requires detail::direct_call<Backend, In, Out, Op>
void adjacent_difference(Backend backend, In in, Out out, Count count, Op op = {}) {
  using namespace detail;
  subtract_neighbours(backend, native_input(in), native_iterator(out), count, native_operator(op));
}

LANEFOLD_TAKES_RANGES(transform)
LANEFOLD_TAKES_RANGES(adjacent_difference)

}  // namespace lanefold
