// A search for repeated indices on CPU threads, and the scatter that keeps the last item of each.
#pragma once

#include <lanefold/algorithms/framework/host_buffer.hpp>
#include <lanefold/algorithms/map/scatter/claims.hpp>
#include <lanefold/algorithms/map/scatter/job.hpp>
#include <lanefold/algorithms/map/transform/host.hpp>
#include <lanefold/iterators/discard.hpp>

namespace lanefold::detail {

struct host_atomics {
  static uint64 load(const uint64* slot) { return __atomic_load_n(slot, __ATOMIC_RELAXED); }

  // NOLINTNEXTLINE(readability-non-const-parameter): the built-in writes through it
  static uint64 exchange_if(uint64* slot, uint64 expected, uint64 word) {
    __atomic_compare_exchange_n(slot, &expected, word, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
  }
};

inline constexpr int64 scatter_block_items = small_host_block_items(sizeof(uint64));

// Within a block the last positions go first, so that most others give way with no atomic operation.
template <class Visitor>
void for_each_position(const host_call& call, const Visitor& visit) {
  for_each_block(call, scatter_block_items, block_order::any, [&](const host_block& block, turnstile&) {
    for (int64 position = block.end - 1; position >= block.first; --position) visit(position);
  });
}

template <class Out>
bool rises_throughout(const Out& out, int route, const host_call& call) {
  bool rises = true;
  for_each_block(call, scatter_block_items, block_order::any, [&](const host_block& block, turnstile&) {
    int64 position = larger<int64>(block.first, 1);
    while (position < block.end && rises_at(out, route, position)) ++position;
    if (position < block.end) __atomic_store_n(&rises, false, __ATOMIC_RELAXED);
  });
  return rises;
}

// Calls use(claims) with an empty table for all of the call's positions.
template <class Out, class Use>
void with_claims(const Out& out, int route, const host_call& call, const Use& use) {
  const int64 slot_count = claim_slots_for(call.count);
  const host_buffer<uint64> slots(slot_count);
  for_each_position(call.with_count(slot_count), [first = slots.data()](int64 slot) { first[slot] = 0; });
  use(claims<host_atomics, Out>(out, route, slots.data(), slot_count));
}

template <class Out>
void run_on_host(const repeat_check_job<Out>& job, const host_call& call) {
  if (rises_throughout(job.out, job.route, call)) return;
  with_claims(job.out, job.route, call, [&](const auto& table) {
    for_each_position(call, [&](int64 position) {
      if (const fault repeat = table.claim(position); repeat.exists()) report(repeat);
    });
  });
}

// Each block is a task of its own, so that the caller can interrupt between them.
template <class Transform>
void transform_in_order(const Transform& job, const host_call& call) {
  for (int64 first = 0; first < call.count; first += scatter_block_items) {
    const host_block next{0, first, smaller(first + scatter_block_items, call.count)};
    for_each_block(call.with_count(1), 1, block_order::any,
                   [&](const host_block&, turnstile&) { transform_block(job, next); });
  }
}

// The passes are those of the kernel's write_last_items.
template <bool IsPure, class Transform>
void write_last_items_on_host(const Transform& job, const host_call& call) {
  const auto transform_where = [&](const auto& table, bool is_kept, const auto& out) {
    for_each_position(call, [&](int64 position) {
      if (table.keeps_place(position) != is_kept) return;
      transform_items(job.inputs, out, job.op, position, position + 1,
                      make_index_list<value_of<decltype(job.inputs)>::size>{});
    });
  };
  with_claims(job.out, 0, call, [&](const auto& table) {
    for_each_position(call, [&](int64 position) { table.claim(position); });
    if constexpr (!IsPure) transform_where(table, false, discard_iterator{});
    transform_where(table, true, job.out);
  });
}

template <bool MayBeInPlace, class Transform>
void run_on_host(const scatter_job<MayBeInPlace, Transform>& job, const host_call& call) {
  if (rises_throughout(job.transform.out, 0, call)) {
    run_on_host(job.transform, call);
  } else if constexpr (MayBeInPlace) {
    write_last_items_on_host<scatter_job<MayBeInPlace, Transform>::is_pure>(job.transform, call);
  } else {
    transform_in_order(job.transform, call);
  }
}

}  // namespace lanefold::detail
