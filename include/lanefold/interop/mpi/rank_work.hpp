// What one rank does on its own back end. Accumulators come and go as bytes in host memory.
#pragma once

#include <cstddef>

#include <lanefold/interop/mpi/staging.hpp>
#include <lanefold/reduce.hpp>
#include <lanefold/scan.hpp>
#include <lanefold/transform.hpp>

namespace lanefold::detail {

struct cut_to_bound {
  int64 bound;

  template <class Integer>
  LANEFOLD_HOST_DEVICE int64 operator()(Integer count) const {
    return count_within(count, bound);
  }
};

// `Types` is a fold_call and `Terms` its call_terms.
template <fold_kind Kind, class Types, class Terms>
struct rank_job {
  using value = typename Types::accumulator;
  static constexpr bool is_scan = Kind != fold_kind::reduce;
  static constexpr bool starts_from_init = has_init<typename Types::init>;
  using operation = typename Types::op;

  typename Types::in in;
  typename Types::out out;
  typename Types::op op;
  typename Types::init init;
  typename Types::total total;
  Terms terms;

  template <class Backend>
  void fold_items(const Backend& backend, int64 count, value* result) const {
    lanefold::reduce(backend, in, result, count, op, no_init, accumulator<value>, given_scratch());
  }

  // A null prefix is none.
  template <class Backend>
  void scan_items(const Backend& backend, int64 count, const value* prefix) const {
    if constexpr (!starts_from_init) {
      if (prefix == nullptr) {
        return detail::scan<Kind>(backend, in, out, count, op, no_init, accumulator<value>, given_scratch());
      }
    }
    detail::scan<Kind>(backend, in, out, count, op, future(prefix), accumulator<value>, given_scratch());
  }

  template <class Backend>
  void query_scratch(const scratch_query<Backend>& query) const {
    fold_items(query, terms.sizes.count, nullptr);
    if constexpr (is_scan) scan_items(query, terms.sizes.count, nullptr);
  }

  // Refuses now what the last step would, since other ranks may have written their outputs by then.
  template <class Backend>
  void check(const Backend& backend) const {
    const std::size_t needed = lanefold::scratch_bytes(backend, [&](auto query) { query_scratch(query); });
    if constexpr (runs_kernels<Backend>) {
      const void* memory = aligned_scratch(terms.scratch, needed);
      if (memory != nullptr) kernel_backend<Backend>::check_reachable(backend, memory, "the scratch");
    }
    const auto check_all = [&](const auto&... operands) {
      check_operands(backend, terms.sizes.count, terms.scratch, operands...);
      check_data(backend, terms.sizes, no_check{}, operands...);
    };
    check_all(operand{terms.count_source, 1, operand_role::count},
              operand{in, every_item, operand_role::input},
              operand{out, is_scan ? every_item : 1, operand_role::output},
              operand{init, 1, operand_role::init}, operand{total, 1, operand_role::total});
  }

  [[nodiscard]] scratch given_scratch() const { return {terms.scratch.data, terms.scratch.bytes}; }
};

template <class Backend, class Job>
class rank_work {
 public:
  using value = typename Job::value;

  // Checks the call, and takes room for `capacity` accumulators, at least two.
  rank_work(const Backend& backend, const Job& job, std::size_t capacity)
      : backend_(backend), job_(job), staging_(backend, larger(capacity * sizeof(value), sizeof(int64))) {
    job.check(backend);
    count_ = read_count();
  }

  [[nodiscard]] bool has_items() const { return count_ > 0; }

  void read_init(std::byte* init) const {
    if constexpr (Job::starts_from_init) {
      lanefold::transform(backend_, job_.init, staged(), 1, identity{});
      staging_.read(init, sizeof(value));
    }
  }

  void fold_items(std::byte* total) const {
    job_.fold_items(backend_, count_, staged());
    staging_.read(total, sizeof(value));
  }

  void scan_totals(std::byte* totals, std::size_t count) const {
    staging_.write(totals, count * sizeof(value));
    lanefold::inclusive_scan(backend_, staged(), staged(), count, job_.op, no_init, accumulator<value>);
    staging_.read(totals, count * sizeof(value));
  }

  // Takes two accumulators, either of which may be absent. It waits, so that a fault shows in this step.
  void write_results(const std::byte* prefix_and_total, bool has_prefix, bool has_total) const {
    if (!has_total && !is_same<decltype(job_.total), discard_iterator>) refuse_fault({fault_kind::no_items});
    staging_.write(prefix_and_total, 2 * sizeof(value));
    if constexpr (Job::is_scan) {
      if (has_items()) job_.scan_items(backend_, count_, has_prefix ? staged() : nullptr);
      write_total(job_.total);
    } else {
      write_total(job_.out);
    }
    staging_.wait();
  }

 private:
  [[nodiscard]] value* staged() const { return static_cast<value*>(staging_.data()); }

  // The call waits for its stream anyway, so a future count is simply fetched.
  [[nodiscard]] int64 read_count() const {
    int64 count = job_.terms.sizes.count;
    if constexpr (!decltype(job_.terms)::is_fixed) {
      auto* staged_count = static_cast<int64*>(staging_.data());
      lanefold::transform(backend_, job_.terms.count_source, staged_count, 1, cut_to_bound{count});
      staging_.read(&count, sizeof count);
    }
    return count;
  }

  template <class Destination>
  void write_total([[maybe_unused]] const Destination& destination) const {
    if constexpr (!is_same<Destination, discard_iterator>) {
      lanefold::transform(backend_, staged() + 1, destination, 1, identity{});
    }
  }

  const Backend& backend_;
  const Job& job_;
  staging<Backend> staging_;
  int64 count_ = 0;
};

}  // namespace lanefold::detail
