// A scan or reduce across ranks, in three steps. Only the last writes to the caller's memory.
#pragma once

#include <cstddef>
#include <cstring>
#include <optional>
#include <vector>

#include <lanefold/interop/mpi/backend.hpp>
#include <lanefold/interop/mpi/call_summary.hpp>
#include <lanefold/interop/mpi/failure.hpp>
#include <lanefold/interop/mpi/rank_work.hpp>

namespace lanefold::detail {

// Accumulators in host memory. They start as zero bytes, which are also the sum of no numbers.
class value_row {
 public:
  value_row(std::size_t count, std::size_t value_bytes)
      : value_bytes_(value_bytes), bytes_(count * value_bytes) {}

  [[nodiscard]] std::byte* at(std::size_t index) { return bytes_.data() + index * value_bytes_; }
  void set(std::size_t index, const std::byte* value) { std::memmove(at(index), value, value_bytes_); }

 private:
  std::size_t value_bytes_;
  std::vector<std::byte> bytes_;
};

// `totals` holds init and then each rank's total. `replies` gets each rank's prefix and the fold of all.
template <class Work>
void combine_totals(const Work& work, const std::vector<call_summary>& calls, value_row& totals,
                    value_row& replies) {
  // The operator has no identity, so what is absent is left out.
  const std::size_t inits = calls.front().has_init ? 1 : 0;
  std::size_t present = inits;
  for (std::size_t rank = 0; rank < calls.size(); ++rank) {
    if (calls[rank].has_items) totals.set(present++, totals.at(rank + 1));
  }
  if (present == 0) return;
  work.scan_totals(totals.at(0), present);

  std::size_t before = inits;
  for (std::size_t rank = 0; rank < calls.size(); ++rank) {
    if (before > 0) replies.set(2 * rank, totals.at(before - 1));
    replies.set(2 * rank + 1, totals.at(present - 1));
    if (calls[rank].has_items) ++before;
  }
}

template <fold_kind Kind, class Backend, class Job>
void run_across(const rank_group& ranks, const Backend& backend, const Job& job) {
  using value = typename Job::value;
  const std::size_t served_ranks = ranks.is_root() ? ranks.size() : 1;
  value_row totals(served_ranks + 1, sizeof(value));
  value_row replies(2 * served_ranks, sizeof(value));
  std::byte own_total[sizeof(value)] = {};
  std::byte own_reply[2 * sizeof(value)] = {};

  // Each rank checks its call and folds its items.
  std::optional<rank_work<Backend, Job>> work;
  call_summary own_call{.kind = Kind,
                        .accumulator_bytes = sizeof(value),
                        .accumulator_kind = number_of<value>().kind,
                        .accumulator_name = hash_of_name<value>(),
                        .built_in = built_in_number<typename Job::operation>,
                        .has_init = Job::starts_from_init,
                        .has_items = false,
                        .has_future_count = !decltype(job.terms)::is_fixed};
  on_every_rank(ranks, [&] {
    work.emplace(backend, job, served_ranks + 1);
    own_call.has_items = work->has_items();
    if (ranks.is_root()) work->read_init(totals.at(0));
    if (own_call.has_items) work->fold_items(own_total);
  });
  const std::vector<call_summary> calls = ranks.gather_everywhere(own_call);
  check_calls_agree(calls);
  const bool has_total = has_prefix(calls, ranks.size());
  constexpr bool has_empty_fold = has_identity<value, typename Job::operation>;
  if (!Job::is_scan && !has_total) check_empty_reduce(calls, has_empty_fold);

  // One rank combines the totals for all, since two kinds of back end may round differently.
  ranks.gather(own_total, totals.at(1), sizeof own_total);
  on_every_rank(ranks, [&] {
    if (ranks.is_root()) combine_totals(*work, calls, totals, replies);
  });
  ranks.scatter(replies.at(0), own_reply, sizeof own_reply);

  // Each rank scans its items from its prefix.
  if constexpr (has_empty_fold) {
    const auto identity = identity_of<value, typename Job::operation>();
    if (!has_total) copy_bytes(own_reply + sizeof(value), &identity, sizeof(value));
  }
  on_every_rank(ranks, [&] {
    work->write_results(own_reply, has_prefix(calls, ranks.rank()), has_total || has_empty_fold);
  });
}

template <fold_kind Kind, class Local, class In, class Out, class Count, class Op, class Init,
          class... Options>
void fold_across(const mpi_backend<Local>& backend, const In& in, const Out& out, const Count& count,
                 const Op& op, const Init& init, const Options&... options) {
  static_assert(!is_reversed<Options...>, "lanefold: a scan across ranks cannot be reversed");
  using types = fold_call<Kind, fold_scope::whole, Local, In, Out, Count, Op, Init, Options...>;
  if constexpr (report<types::find_mistake()>()) {
    const rank_job<Kind, types, decltype(terms_of(count, options...))> job{
        native_input(in),  native_iterator(out),    native_operator(op),
        native_init(init), total_among(options...), terms_of(count, options...)};
    if constexpr (is_scratch_query<Local>) {
      job.query_scratch(backend.local());
    } else {
      run_across<Kind>(rank_group(backend.communicator()), backend.local(), job);
    }
  }
}

}  // namespace lanefold::detail
