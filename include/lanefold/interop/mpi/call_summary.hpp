// What ranks tell one another of their calls. All see the same summaries, so all refuse alike.
#pragma once

#include <cstddef>
#include <string_view>
#include <typeinfo>
#include <vector>

#include <lanefold/algorithms/fold/init.hpp>
#include <lanefold/core/error.hpp>
#include <lanefold/items/numbers.hpp>
#include <lanefold/operators/associativity.hpp>

namespace lanefold::detail {

// Its size is the same for every call, so it can be exchanged before the ranks are known to agree.
struct call_summary {
  fold_kind kind;
  int accumulator_bytes;
  number_kind accumulator_kind;
  uint64 accumulator_name;  // A hash, or zero for a number.
  int built_in;             // Its number, or zero for a function of the user's.
  bool has_init;
  bool has_items;
  bool has_future_count;
};

template <class T>
uint64 hash_of_name() {
  uint64 hash = 0;
#if defined(__cpp_rtti)
  if constexpr (!is_number<T>) {
    constexpr uint64 odd_factor = 0x9e37'79b9'7f4a'7c15;
    for (const char letter : std::string_view(typeid(T).name())) {
      hash = (hash + static_cast<uint8>(letter)) * odd_factor;
    }
  }
#endif
  return hash;
}

template <class Op, class... BuiltIns>
constexpr int number_among() {
  int number = 0;
  return ((++number, is_same<Op, BuiltIns>) || ...) ? number : 0;
}

// Ranks on two kinds of back end need two lambdas for one operator, so only built-ins can be compared.
template <class Op>
inline constexpr int built_in_number =
    number_among<built_in_type<unmarked_type<Op>>, plus, multiplies, minimum, maximum, bit_and, bit_or,
                 bit_xor, logical_and, logical_or, equal_to, not_equal_to, log_add_exp, compose_affine,
                 merge_moments>();

inline const char* name_of(fold_kind kind) {
  if (kind == fold_kind::reduce) return "reduce";
  return kind == fold_kind::inclusive_scan ? "inclusive_scan" : "exclusive_scan";
}

inline void check_calls_agree(const std::vector<call_summary>& calls) {
  const call_summary& first = calls.front();
  std::size_t first_built_in = 0;
  for (std::size_t rank = 1; rank < calls.size(); ++rank) {
    const call_summary& call = calls[rank];
    if (call.kind != first.kind) {
      refuse({"rank ", rank, " calls ", name_of(call.kind), ", but rank 0 calls ", name_of(first.kind)});
    }
    if (call.accumulator_bytes != first.accumulator_bytes) {
      refuse({"rank ", rank, " has an accumulator of ", call.accumulator_bytes,
              " bytes, but rank 0 has one of ", first.accumulator_bytes});
    }
    if (call.accumulator_kind != first.accumulator_kind || call.accumulator_name != first.accumulator_name) {
      refuse({"rank ", rank, " has an accumulator of another type than rank 0 has"});
    }
    if (calls[first_built_in].built_in == 0) first_built_in = rank;
    if (call.built_in != 0 && call.built_in != calls[first_built_in].built_in) {
      refuse({"rank ", rank, " has another operator than rank ", first_built_in, " has"});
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
