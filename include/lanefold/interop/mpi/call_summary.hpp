// What ranks tell one another of their calls. All see the same summaries, so all refuse alike.
#pragma once

#include <cstddef>
#include <vector>

#include <lanefold/algorithms/init.hpp>
#include <lanefold/error.hpp>
#include <lanefold/items/numbers.hpp>

namespace lanefold::detail {

// Its size is the same for every call, so it can be exchanged before the ranks are known to agree.
struct call_summary {
  fold_kind kind;
  int accumulator_bytes;
  number_kind accumulator_kind;
  bool has_init;
  bool has_items;
  bool has_future_count;
};

inline const char* name_of(fold_kind kind) {
  if (kind == fold_kind::reduce) return "reduce";
  return kind == fold_kind::inclusive_scan ? "inclusive_scan" : "exclusive_scan";
}

inline void check_calls_agree(const std::vector<call_summary>& calls) {
  const call_summary& first = calls.front();
  for (std::size_t rank = 1; rank < calls.size(); ++rank) {
    const call_summary& call = calls[rank];
    if (call.kind != first.kind) {
      refuse({"rank ", rank, " calls ", name_of(call.kind), ", but rank 0 calls ", name_of(first.kind)});
    }
    if (call.accumulator_bytes != first.accumulator_bytes) {
      refuse({"rank ", rank, " has an accumulator of ", call.accumulator_bytes,
              " bytes, but rank 0 has one of ", first.accumulator_bytes});
    }
    if (call.accumulator_kind != first.accumulator_kind) {
      refuse({"rank ", rank, " has an accumulator of another type than rank 0 has"});
    }
    if (call.has_init != first.has_init) {
      refuse({"rank ", rank,
              call.has_init ? " has an init, but rank 0 has none" : " has no init, but rank 0 has one"});
    }
  }
}

// Whether init or any item comes before the items of `rank`, which may be one past the last.
inline bool has_prefix(const std::vector<call_summary>& calls, int rank) {
  for (int earlier = 0; earlier < rank; ++earlier) {
    if (calls[earlier].has_items) return true;
  }
  return calls.front().has_init;
}

// As on one device, only a future count and an identity excuse it.
inline void check_empty_reduce(const std::vector<call_summary>& calls, bool has_identity) {
  for (const call_summary& call : calls) {
    if (call.has_future_count && has_identity) return;
  }
  refuse({"a reduce of no items needs an init, and no rank has any items"});
}

}  // namespace lanefold::detail
