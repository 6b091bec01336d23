// Calls with outputs whose length the data decides. What depends on that length is reported after the job.
#pragma once

#include <lanefold/algorithms/framework/check/room.hpp>
#include <lanefold/calls/dispatch.hpp>
#include <lanefold/core/search.hpp>

namespace lanefold::detail {

// Any other count is only written.
template <class Size>
concept gives_count = access::is_readable<Size>() && is_convertible<int64, value_of<Size>>;

// `size` is an iterator that gives the number of its results once the job has run.
template <class Out, class Size>
struct open_operand : operand<Out> {
  Size size;
  int64 most_items;
  int64* capacity;  // It lies in the job.
};

// An output with a length is checked as if the results might fill it, and any other by those that are sure.
// `out` is the job's own.
template <class Out, class Size>
open_operand<Out, Size> open_ended(bounded_output<Out>& out, const Size& size, int64 most_results,
                                   operand_role role, int64 fewest_results = 0) {
  const int64 most_items = smaller(most_results, out.capacity);
  const bool has_length = out.capacity != unknown_value_count;
  const int64 checked = has_length ? most_items : clamped<int64>(1, fewest_results, most_items);
  return {{out.items, checked, role, !has_length}, size, most_items, &out.capacity};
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
  if (are_two_parts(written, other) || is_apart_with(room) || !is_apart_with(1)) return room;
  return partition_point(int64{1}, room, is_apart_with) - 1;
}

// The scratch, as bytes that a call uses.
inline buffer_use use_of(caller_scratch scratch) {
  const uint64 bytes = smaller<uint64>(scratch.claimed().run_bytes, unknown_value_count);
  return {leaf{scratch.data, 1, 1}, static_cast<int64>(bytes), operand_role::looked_up_input};
}

template <class Iterator>
void limit_results(int64, const operand<Iterator>&, callback<use_visitor>) {}

// The job then stops short of the call's other memory. Else it might overwrite the very count that shows
// that.
template <class Out, gives_count Size>
void limit_results(int64 call_count, const open_operand<Out, Size>& out, callback<use_visitor> for_each_use) {
  int64 room = out.most_items;
  out.for_each_use(call_count, [&](const buffer_use& written) {
    if (!written.is_written() || written.count >= room) return;
    room = own_room(written, room);
    for_each_use([&](const buffer_use& other) { room = room_before(written, other, room); });
  });
  if (room < out.most_items) *out.capacity = room;
}

template <class Backend, class Iterator>
void check_results(const Backend&, caller_scratch, const operand<Iterator>&) {}

template <class Backend, class Out, class Size>
void check_results([[maybe_unused]] const Backend& backend, [[maybe_unused]] caller_scratch scratch,
                   [[maybe_unused]] const open_operand<Out, Size>& out) {
  if constexpr (gives_count<Size>) {
    if (*out.capacity < out.most_items)
      detail::start_job(backend, room_check_job<Size>{out.size, *out.capacity}, fixed_count{},
                        {1, room_check_schedule()});
  }
  if constexpr (access::routes<Out>().count > 0) {
    static_assert(gives_count<Size>,
                  "lanefold: to check a permutation's indices, the call must be able to read its count of "
                  "results; give it an array for that, or promise a distinct_iterator");
    if constexpr (gives_count<Size>) check_repeats(backend, out.iterator, out.most_items, out.size, scratch);
  }
}

template <class Backend, class Job, class Terms, class... Operands>
void dispatch_open_ended(const Backend& backend, Job& job, const scheduler& algorithm, const Terms& terms,
                         const Operands&... operands) {
  if constexpr (is_scratch_query<Backend>) {
    detail::dispatch(backend, job, algorithm, terms, operands...);
  } else {
    const int64 count = terms.sizes.count;
    const auto for_each_use = [&](use_visitor visit) {
      (operands.for_each_use(count, visit), ...);
      operand{terms.count_source, 1, operand_role::count}.for_each_use(count, visit);
      visit(use_of(terms.scratch));
    };
    (detail::limit_results(count, operands, for_each_use), ...);
    detail::dispatch(backend, job, algorithm, terms, operands...);
    (detail::check_results(backend, terms.scratch, operands), ...);
  }
}

}  // namespace lanefold::detail
