// What the calls of select, partition and unique have in common.
#pragma once

#include <lanefold/algorithms/select/host.hpp>
#include <lanefold/algorithms/select/kernel.hpp>
#include <lanefold/algorithms/select/schedule.hpp>
#include <lanefold/calls/open_ended.hpp>
#include <lanefold/iterators/generate.hpp>

namespace lanefold::detail {

template <class Item, class Flags>
constexpr mistake find_chooser_mistake(type_tag<by_flags<Flags>>) {
  if constexpr (access::is_readable<Flags>()) {
    return unless(is_convertible<bool, value_of<Flags>>, mistake::flags);
  } else {
    return mistake::flags;
  }
}

template <class Item, class... Predicates>
constexpr mistake find_chooser_mistake(type_tag<by_predicates<Predicates...>>) {
  return first_mistake({find_test_mistake<mistake::predicate, Predicates, Item>()...});
}

template <class Item, class Keys, class Equal>
constexpr mistake find_chooser_mistake(type_tag<key_runs<Keys, Equal>>) {
  return equality_mistake<Equal, Keys>;
}

template <class Backend, class Count, class In, class Chooser, class Counts, class... Outs>
constexpr mistake find_select_mistake(type_tag<select_job<In, Chooser, Counts, Outs...>>) {
  if constexpr (constexpr mistake found = find_input_mistake<Backend, Count, In>(); found != mistake::none) {
    return found;
  } else {
    return first_mistake({find_chooser_mistake<value_of<In>>(type_tag<Chooser>{}),
                          output_mistake<Outs, value_of<In>>..., count_output_mistake<Counts>});
  }
}

template <class In, class Chooser, class Counts, class... Outs>
auto make_select_job(const In& in, const Chooser& chooser, const Counts& counts, const Outs&... outs) {
  using job = select_job<input_type<In>, Chooser, output_type<Counts>, output_type<Outs>...>;
  return job{native_input(in), chooser, native_iterator(counts), tuple(bounded(outs)...)};
}

template <class... Predicates>
auto choose_by(const Predicates&... predicates) {
  return by_predicates<operator_type<Predicates>...>{
      tuple<operator_type<Predicates>...>(native_operator(predicates)...)};
}

template <class Flags>
by_flags<input_type<Flags>> choose_by_flags(const Flags& flags) {
  return {native_input(flags)};
}

template <class Chooser>
auto flags_among(const Chooser& chooser) {
  if constexpr (requires { chooser.flags; }) {
    return chooser.flags;
  } else {
    return discard_iterator{};
  }
}

template <class Chooser>
auto functions_among(const Chooser& chooser) {
  if constexpr (requires { chooser.predicates; }) {
    return chooser.predicates;
  } else if constexpr (requires { chooser.equal; }) {
    return chooser.equal;
  } else {
    return identity{};
  }
}

template <class Chooser>
auto keys_among(const Chooser& chooser) {
  if constexpr (requires { chooser.keys; }) {
    return chooser.keys;
  } else {
    return discard_iterator{};
  }
}

template <class In, class Chooser, class Counts, class... Outs>
constexpr scheduler scheduler_of(const select_job<In, Chooser, Counts, Outs...>& /*job*/) {
  if constexpr (is_unique_by_key<In, Chooser>) {
    using pair = value_of<In>;
    return select_scheduler(1, sizeof(field_type<0, pair>), sizeof(field_type<1, pair>));
  } else {
    return select_scheduler(sizeof...(Outs), sizeof(value_of<In>), flag_bytes<Chooser>);
  }
}

// No count of a partition's last part is written, since it has what the others leave.
template <class Job, class Source>
struct size_of_rest {
  decltype(Job::counts) counts;
  Source source;
  int64 bound;

  LANEFOLD_HOST_DEVICE int64 operator()(int64 /*index*/) const {
    int64 rest = bound;
    if constexpr (!is_same<Source, fixed_count>) rest = count_within(access::read(source, 0), bound);
    for (int part = 0; part < Job::reported_counts; ++part)
      rest -= count_within(access::read(counts, part), bound);
    return rest;
  }
};

// An iterator that gives it once the job has run.
template <int Part, class Job, class Source>
auto size_of_part(const Job& job, const call_terms<Source>& terms) {
  if constexpr (Part < Job::reported_counts || !gives_count<decltype(Job::counts)>) {
    return job.counts + Part;
  } else {
    return generate_iterator(size_of_rest<Job, Source>{job.counts, terms.count_source, terms.sizes.count});
  }
}

template <class Backend, class Job, class Terms, int... Part>
void dispatch_select(const Backend& backend, Job job, const Terms& terms, index_list<Part...>) {
  dispatch_open_ended(backend, job, scheduler_of(job), terms,
                      operand{job.in, every_item, operand_role::input},
                      operand{flags_among(job.chooser), every_item, operand_role::flags},
                      operand{keys_among(job.chooser), every_item, operand_role::unique_keys},
                      open_ended(get<Part>(job.outs), size_of_part<Part>(job, terms), terms.sizes.count,
                                 role_of_part(Part, Job::parts))...,
                      operand{job.counts, Job::reported_counts, operand_role::result_count},
                      captures_of(functions_among(job.chooser)));
}

template <class Backend, class Job, class Count, class... Options>
void run_select(const Backend& backend, const Job& job, const Count& count, const Options&... options) {
  if constexpr (report<first_mistake({find_select_mistake<Backend, Count>(type_tag<Job>{}),
                                      scratch_option_mistake<Options...>})>()) {
    dispatch_select(backend, job, terms_of(count, options...), make_index_list<Job::parts>{});
  }
}

}  // namespace lanefold::detail
