// Builds the stable sorts and the top-k. For CUDA those that merge need CCCL's headers when they are built.
#pragma once

#include <optional>

#include <lanefold/jit/algorithms.hpp>
#include <lanefold/jit/segmented.hpp>

namespace lanefold::jit {

enum class sort_order { ascending, descending };

// Whether a sort may use its inputs, if they are buffers, in place of a copy in scratch.
enum class sort_input { kept, overwritten };

// A radix sort looks only at its keys' bits from `begin` up to `end`, counted from the least significant.
struct bit_range {
  size begin;
  size end;
};

namespace detail {

struct sort_operands {
  iterator in;
  iterator out;
  std::optional<iterator> keys{};
  std::optional<iterator> out_keys{};
  sort_input use = sort_input::kept;
};

inline plan build_by_order(const char* algorithm, const target& where, const sort_operands& operands,
                           const segments* cuts, const op& order, const count_options& options = {}) {
  members given(where);
  given.input("keys", operands.keys).input("in", operands.in);
  if (cuts != nullptr) given.group(*cuts);
  given.output("out_keys", operands.out_keys).output("out", operands.out);
  given.flag("overwrite_input", operands.use == sort_input::overwritten);
  return given.function("less", order).input("future_count", options.future_count).build(algorithm);
}

inline plan build_radix_sort(const target& where, const sort_operands& operands, sort_order order,
                             const std::optional<bit_range>& bits, const count_options& options) {
  members given(where);
  given.input("keys", operands.keys).input("in", operands.in);
  given.output("out_keys", operands.out_keys).output("out", operands.out);
  if (bits) given.flag("bit_range", true).slot("begin_bit", bits->begin).slot("end_bit", bits->end);
  given.input("future_count", options.future_count);
  return given.flag("descending", order == sort_order::descending).build("radix_sort");
}

inline plan build_top_k(const target& where, const iterator& in, const segments* cuts, const iterator& out,
                        const iterator& out_indices, const size& k, const op& order) {
  members given(where);
  given.input("in", in);
  if (cuts != nullptr) given.group(*cuts);
  given.output("out", out).output("out_indices", out_indices);
  return given.slot("k", k).function("less", order).build("top_k");
}

}  // namespace detail

// For any items, by `order(a, b)`: whether a goes before b. It picks the method.
[[nodiscard]] inline plan build_sort(const target& where, const iterator& in, const iterator& out,
                                     const op& order = less{}, const count_options& options = {},
                                     sort_input use = sort_input::kept) {
  return detail::build_by_order("sort", where, {in, out, {}, {}, use}, nullptr, order, options);
}

// Sorts the keys, and moves each item with its key.
[[nodiscard]] inline plan build_sort_by_key(const target& where, const iterator& keys, const iterator& in,
                                            const iterator& out_keys, const iterator& out,
                                            const op& order = less{}, const count_options& options = {},
                                            sort_input use = sort_input::kept) {
  return detail::build_by_order("sort", where, {in, out, keys, out_keys, use}, nullptr, order, options);
}

// As build_sort, but always by merging.
[[nodiscard]] inline plan build_merge_sort(const target& where, const iterator& in, const iterator& out,
                                           const op& order = less{}, const count_options& options = {}) {
  return detail::build_by_order("merge_sort", where, {in, out}, nullptr, order, options);
}

[[nodiscard]] inline plan build_merge_sort_by_key(const target& where, const iterator& keys,
                                                  const iterator& in, const iterator& out_keys,
                                                  const iterator& out, const op& order = less{},
                                                  const count_options& options = {}) {
  return detail::build_by_order("merge_sort", where, {in, out, keys, out_keys}, nullptr, order, options);
}

// For real numbers and zips of those.
[[nodiscard]] inline plan build_radix_sort(const target& where, const iterator& in, const iterator& out,
                                           sort_order order = sort_order::ascending,
                                           const std::optional<bit_range>& bits = std::nullopt,
                                           const count_options& options = {}) {
  return detail::build_radix_sort(where, {in, out}, order, bits, options);
}

[[nodiscard]] inline plan build_radix_sort_by_key(const target& where, const iterator& keys,
                                                  const iterator& in, const iterator& out_keys,
                                                  const iterator& out,
                                                  sort_order order = sort_order::ascending,
                                                  const std::optional<bit_range>& bits = std::nullopt,
                                                  const count_options& options = {}) {
  return detail::build_radix_sort(where, {in, out, keys, out_keys}, order, bits, options);
}

// out[i] = the index of the item that a sort would put at i.
[[nodiscard]] inline plan build_arg_sort(const target& where, const iterator& in, const iterator& out,
                                         const op& order = less{}, const count_options& options = {}) {
  return detail::members(where)
      .input("in", in)
      .output("out", out)
      .function("less", order)
      .input("future_count", options.future_count)
      .build("arg_sort");
}

// Sorts each of some segments by offsets, ranges or length. Items in no segment are copied as they are.
[[nodiscard]] inline plan build_segmented_sort(const target& where, const iterator& in, const segments& cuts,
                                               const iterator& out, const op& order = less{}) {
  return detail::build_by_order("merge_sort", where, {in, out}, &cuts, order);
}

[[nodiscard]] inline plan build_segmented_sort_by_key(const target& where, const iterator& keys,
                                                      const iterator& in, const segments& cuts,
                                                      const iterator& out_keys, const iterator& out,
                                                      const op& order = less{}) {
  return detail::build_by_order("merge_sort", where, {in, out, keys, out_keys}, &cuts, order);
}

// The k items that are largest under `order`, the largest first, and their indices. Under `greater` they are
// the smallest.
[[nodiscard]] inline plan build_top_k(const target& where, const iterator& in, const iterator& out,
                                      const iterator& out_indices, const size& k, const op& order = less{}) {
  return detail::build_top_k(where, in, nullptr, out, out_indices, k, order);
}

// The same for each of some offset_segments or fixed_segments, which must have at least k items.
[[nodiscard]] inline plan build_segmented_top_k(const target& where, const iterator& in, const segments& cuts,
                                                const iterator& out, const iterator& out_indices,
                                                const size& k, const op& order = less{}) {
  return detail::build_top_k(where, in, &cuts, out, out_indices, k, order);
}

}  // namespace lanefold::jit
