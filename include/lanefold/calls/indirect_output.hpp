// Lets a job write to temporary memory, so that its functions see the old items of its outputs.
#pragma once

#include <lanefold/backends/stand_in.hpp>
#include <lanefold/calls/captures.hpp>
#include <lanefold/calls/copy_results.hpp>
#include <lanefold/calls/data_checks.hpp>
#include <lanefold/calls/start_job.hpp>

#if defined(__CUDACC__)
#include <lanefold/backends/cuda.hpp>
#endif

namespace lanefold::detail {

// The CUDA back end has its own.
template <class Backend>
  requires(!enqueues_work<Backend>())
cpu_stream stream_of(const Backend& backend) {
  return cpu_stream(backend.memory());
}

template <class Count, class Job>
auto make_copy_results_job(const moved_items& items, operand_role role, const Count* counts, const Job& job) {
  if constexpr (requires { requires(Job::parts > 1); }) {
    int part = 0;
    while (role_of_part(part, Job::parts) != role) ++part;
    return copy_results_job{items, part, counts, job.outs};
  } else {
    return copy_results_job<Count>{items, 0, counts, {}};
  }
}

// `from` stands in for the first item of `use`.
template <class Backend, class Job, class Terms>
void copy_results(const Backend& backend, const Job& job, const Terms& terms, const buffer_use& use,
                  const void* from) {
  const moved_items items{reinterpret_cast<uint8*>(use.memory.first_address()),
                          static_cast<const uint8*>(from), static_cast<int64>(use.memory.step),
                          use.memory.item_bytes, use.count};
  schedule plan{};
  if constexpr (runs_kernels<Backend>)
    plan = copy_results_schedule(terms.sizes.count, kernel_backend<Backend>::device_tuning(backend));
  detail::start_job(backend, detail::make_copy_results_job(items, use.role, result_counts_of(job), job),
                    terms.count_source, {terms.sizes.count, plan});
}

// Calls start(job), with stand-ins for the exposed outputs from `first` on.
template <class Backend, class Job, class Terms, class Start>
void write_indirectly(const Backend& backend, const Job& job, const Terms& terms, const exposure& exposed,
                      const Start& start, int first = 0) {
  if (first == exposed.output_count) return start(job);
  const written_leaf& output = exposed.outputs[first];
  const leaf& memory = output.use.memory;
  const footprint items = output.use.bytes();
  const auto stream = detail::stream_of(backend);
  const stand_in results(stream, items, larger(memory.alignment, max_packet_bytes));

  // A job may leave some items as they are.
  if (!output.is_open_ended) results.copy_in(items);
  const void* const origin = results.place_of(address_of(memory.origin));
  detail::write_indirectly(backend, detail::with_output_pointer(job, output.offset_in_job, origin), terms,
                           exposed, start, first + 1);
  if (!output.is_open_ended) return results.copy_back(items);
  if constexpr (has_readable_counts<Job>)
    detail::copy_results(backend, job, terms, output.use, results.place_of(memory.first_address()));
}

}  // namespace lanefold::detail
