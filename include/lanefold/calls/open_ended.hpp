// Calls with outputs whose length the data decides. What depends on that length is checked after the job.
#pragma once

#include <lanefold/algorithms/framework/check/room.hpp>
#include <lanefold/calls/dispatch.hpp>
#include <lanefold/core/search.hpp>

namespace lanefold::detail {

// `size` is an iterator that gives the number of its results once the job has run.
template <class Out, class Size>
struct open_operand : operand<Out> {
  Size size;
  int64 most_items;

  void for_each_use(int64 call_count, use_visitor visit) const {
    operand<Out>::for_each_use(call_count, [&](buffer_use use) {
      use.is_open_ended = true;
      visit(use);
    });
  }
};

// An output with a length is checked as if the results might fill it, and any other by those that are sure.
template <class Out, class Size>
open_operand<Out, Size> open_ended(const bounded_output<Out>& out, const Size& size, int64 most_results,
                                   operand_role role, int64 fewest_results = 0) {
  const int64 most_items = smaller(most_results, out.capacity);
  const bool has_length = out.capacity != unknown_value_count;
  const int64 checked = has_length ? most_items : clamped<int64>(1, fewest_results, most_items);
  return {{out.items, checked, role}, size, most_items};
}

// How many distinct items `written` has, up to `room`.
inline int64 own_room(buffer_use written, int64 room) {
  if (written.memory.step == 0 || written.memory.may_repeat) return 1;
  const auto holds = [&](int64 count) {
    written.count = count;
    return is_within_layout(written);
  };
  return holds(room) ? room : partition_point(int64{1}, room, holds) - 1;
}

// How many items of `written`, up to `room`, stay apart from `other`.
inline int64 room_before(buffer_use written, buffer_use other, int64 room) {
  const auto is_apart_with = [&](int64 count) {
    written.count = count;
    if (other.is_open_ended) other.count = count;
    return !meet(written.bytes(), other.bytes());
  };
  // Those that meet at once are in place, and a partition's kernel compares its parts.
  const bool are_parts = written.role != other.role && is_part(written.role) && is_part(other.role);
  if (are_parts || is_apart_with(room) || !is_apart_with(1)) return room;
  return partition_point(int64{1}, room, is_apart_with) - 1;
}

template <class Backend, class Terms, class Iterator>
void check_results(const Backend&, const Terms&, const operand<Iterator>&, callback<use_visitor>) {}

template <class Backend, class Terms, class Out, class Size>
void check_results(const Backend& backend, const Terms& terms, const open_operand<Out, Size>& out,
                   [[maybe_unused]] callback<use_visitor> for_each_use) {
  if constexpr (access::is_readable<Size>()) {
    int64 room = out.most_items;
    out.for_each_use(terms.sizes.count, [&](const buffer_use& written) {
      if (!written.is_written() || written.count >= room) return;
      room = own_room(written, room);
      for_each_use([&](const buffer_use& other) { room = room_before(written, other, room); });
    });
    if (room < out.most_items)
      detail::start_job(backend, room_check_job<Size>{out.size, room}, fixed_count{},
                        {1, room_check_schedule()});
  }
  if constexpr (access::routes<Out>().count > 0) {
    static_assert(access::is_readable<Size>(),
                  "lanefold: to check a permutation's indices, the call must be able to read its count of "
                  "results; give it an array for that, or promise a distinct_iterator");
    if constexpr (access::is_readable<Size>())
      check_repeats(backend, out.iterator, out.most_items, out.size, terms.scratch);
  }
}

template <class Backend, class Job, class Terms, class... Operands>
void dispatch_open_ended(const Backend& backend, const Job& job, const scheduler& algorithm,
                         const Terms& terms, const Operands&... operands) {
  detail::dispatch(backend, job, algorithm, terms, operands...);
  if constexpr (!is_scratch_query<Backend>) {
    const auto for_each_use = [&](use_visitor visit) {
      (operands.for_each_use(terms.sizes.count, visit), ...);
    };
    (detail::check_results(backend, terms, operands, for_each_use), ...);
  }
}

}  // namespace lanefold::detail
