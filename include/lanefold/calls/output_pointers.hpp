// Finds the pointers through which a job writes, so that a copy of it can write elsewhere.
#pragma once

#include <lanefold/algorithms/framework/bounded_output.hpp>
#include <lanefold/core/callback.hpp>
#include <lanefold/iterators/adaptor.hpp>
#include <lanefold/iterators/zip.hpp>

namespace lanefold::detail {

struct output_pointer {
  const void* holder = nullptr;  // Where it lies in the job.
  bool is_open_ended = false;    // The data decides how many items it gets.
  int64 capacity = 0;            // Of such an output.

  [[nodiscard]] const void* value() const {
    const void* pointer = nullptr;
    __builtin_memcpy(static_cast<void*>(&pointer), holder, sizeof pointer);
    return pointer;
  }
};

using output_visitor = callback<output_pointer>;

template <class... Parts>
void as_adaptor(const iterator_adaptor<Parts...>&);

// A permutation is left out, since its base holds the indices.
template <class Iterator>
concept writes_to_its_base = !has_indices<Iterator> && requires(Iterator iterator) { as_adaptor(iterator); };

// A vector's iterator and Thrust's device_ptr hold nothing but their pointer.
template <class Iterator>
concept holds_only_a_pointer =
    is_pointer<Iterator> || (lowered_iterator<Iterator> && sizeof(Iterator) == sizeof(void*));

template <class Part>
void for_each_output_pointer(const Part& part, output_visitor visit);

template <class Out>
void for_each_output_pointer(const bounded_output<Out>& out, output_visitor visit) {
  detail::for_each_output_pointer(
      out.items, [&](const output_pointer& found) { visit({found.holder, true, out.capacity}); });
}

template <int I = 0, class... Parts>
void for_each_pointer_among(const tuple<Parts...>& parts, output_visitor visit) {
  detail::for_each_output_pointer(get<I>(parts), visit);
  if constexpr (I + 1 < sizeof...(Parts)) detail::for_each_pointer_among<I + 1>(parts, visit);
}

// Jobs are known by the names of their members. An output under another name is not found, and so a call is
// refused if its function points there.
template <class Job>
void for_each_pointer_of_job(const Job& job, output_visitor visit) {
  [[maybe_unused]] const auto look_in = [&](const auto& member) {
    detail::for_each_output_pointer(member, visit);
  };
  if constexpr (requires { job.job; }) look_in(job.job);
  if constexpr (requires { job.transform; }) look_in(job.transform);
  if constexpr (requires { job.keys; }) look_in(job.keys);
  if constexpr (requires { job.values; }) look_in(job.values);
  if constexpr (requires { job.out; }) look_in(job.out);
  if constexpr (requires { job.out_keys; }) look_in(job.out_keys);
  if constexpr (requires { job.out_count; }) look_in(job.out_count);
  if constexpr (requires { job.out_index; }) look_in(job.out_index);
  if constexpr (requires { job.out_indices; }) look_in(job.out_indices);
  if constexpr (requires { job.out_found; }) look_in(job.out_found);
  if constexpr (requires { job.out.count; }) look_in(job.out.count);
  if constexpr (requires { job.total; }) look_in(job.total);
  if constexpr (requires { requires Job::overwrites_input; }) look_in(job.in);
  if constexpr (requires { job.outs; }) {
    detail::for_each_pointer_among(job.outs, visit);
    look_in(job.counts);
  }
}

template <class Part>
inline constexpr bool is_zip = false;
template <class... Parts>
inline constexpr bool is_zip<zip_iterator<Parts...>> = true;

// `part` is a job, or one of its members.
template <class Part>
void for_each_output_pointer(const Part& part, [[maybe_unused]] output_visitor visit) {
  if constexpr (holds_only_a_pointer<Part>) {
    visit({static_cast<const void*>(&part)});
  } else if constexpr (is_zip<Part>) {
    detail::for_each_pointer_among(access::parts_of(part), visit);
  } else if constexpr (writes_to_its_base<Part>) {
    detail::for_each_output_pointer(access::base_of(part), visit);
  } else if constexpr (!random_access<Part>) {
    detail::for_each_pointer_of_job(part, visit);
  }
}

// The counts of a job with open-ended outputs.
template <class Job>
auto result_counts_of([[maybe_unused]] const Job& job) {
  if constexpr (requires { job.job; }) {
    return result_counts_of(job.job);
  } else if constexpr (requires { job.outs; }) {
    return job.counts;
  } else if constexpr (requires { job.out_count; }) {
    return job.out_count;
  } else if constexpr (requires { job.out.count; }) {
    return job.out.count;
  }
}

// Other iterators need not give back what was written to them.
template <class Job>
concept has_readable_counts = requires(const Job& job) {
  requires is_pointer<decltype(result_counts_of(job))>;
  requires is_number<value_of<decltype(result_counts_of(job))>>;
};

// `offset` is where that pointer lies in the job.
template <class Job>
Job with_output_pointer(Job job, uint64 offset, const void* pointer) {
  __builtin_memcpy(reinterpret_cast<uint8*>(&job) + offset, static_cast<const void*>(&pointer),
                   sizeof pointer);
  return job;
}

}  // namespace lanefold::detail
