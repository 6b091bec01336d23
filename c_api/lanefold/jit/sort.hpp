// Builds the stable sorts. For CUDA they need CCCL's headers when they are built.
#pragma once

#include <optional>

#include <lanefold.h>
#include <lanefold/jit/algorithms.hpp>
#include <lanefold/jit/segmented.hpp>

namespace lanefold::jit {

enum class sort_order { ascending, descending };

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

  // Apart, since slots are numbered in the order of the arguments, and segments come between the two.
  template <class Desc>
  void fill_inputs(builder& builder, Desc& desc) const {
    desc.keys = builder.make(keys);
    desc.in = builder.make(in);
  }

  template <class Desc>
  void fill_outputs(builder& builder, Desc& desc) const {
    desc.out_keys = make_output(builder, out_keys);
    desc.out = make_output(builder, out);
  }
};

inline plan build_merge_sort(const target& where, const sort_operands& operands, const segments* cuts,
                             const op& order) {
  builder builder(where);
  auto desc = sized<lf_merge_sort_desc>();
  operands.fill_inputs(builder, desc);
  auto made_segments = sized<lf_segments>();
  if (cuts != nullptr) {
    builder.fill(*cuts, made_segments);
    desc.segments = &made_segments;
  }
  operands.fill_outputs(builder, desc);
  desc.less = builder.make(order);
  return {builder, lf_merge_sort_build, desc};
}

inline plan build_radix_sort(const target& where, const sort_operands& operands, sort_order order,
                             const std::optional<bit_range>& bits) {
  builder builder(where);
  auto desc = sized<lf_radix_sort_desc>();
  operands.fill_inputs(builder, desc);
  operands.fill_outputs(builder, desc);
  if (order == sort_order::descending) desc.flags |= LF_SORT_DESCENDING;
  if (bits) {
    desc.flags |= LF_SORT_BIT_RANGE;
    desc.begin_bit = builder.number(bits->begin);
    desc.end_bit = builder.number(bits->end);
  }
  return {builder, lf_radix_sort_build, desc};
}

}  // namespace detail

// For any items, by `order(a, b)`: whether a goes before b.
[[nodiscard]] inline plan build_merge_sort(const target& where, const iterator& in, const iterator& out,
                                           const op& order = less{}) {
  return detail::build_merge_sort(where, {in, out}, nullptr, order);
}

// Sorts the keys, and moves each item with its key.
[[nodiscard]] inline plan build_merge_sort_by_key(const target& where, const iterator& keys,
                                                  const iterator& in, const iterator& out_keys,
                                                  const iterator& out, const op& order = less{}) {
  return detail::build_merge_sort(where, {in, out, keys, out_keys}, nullptr, order);
}

// For real numbers.
[[nodiscard]] inline plan build_radix_sort(const target& where, const iterator& in, const iterator& out,
                                           sort_order order = sort_order::ascending,
                                           const std::optional<bit_range>& bits = std::nullopt) {
  return detail::build_radix_sort(where, {in, out}, order, bits);
}

[[nodiscard]] inline plan build_radix_sort_by_key(const target& where, const iterator& keys,
                                                  const iterator& in, const iterator& out_keys,
                                                  const iterator& out,
                                                  sort_order order = sort_order::ascending,
                                                  const std::optional<bit_range>& bits = std::nullopt) {
  return detail::build_radix_sort(where, {in, out, keys, out_keys}, order, bits);
}

// out[i] = the index of the item that a sort would put at i.
[[nodiscard]] inline plan build_arg_sort(const target& where, const iterator& in, const iterator& out,
                                         const op& order = less{}) {
  detail::builder builder(where);
  auto desc = detail::sized<lf_arg_sort_desc>();
  desc.in = builder.make(in);
  desc.out = detail::make_output(builder, out);
  desc.less = builder.make(order);
  return {builder, lf_arg_sort_build, desc};
}

// Sorts each of some offset_segments or fixed_segments. Items in no segment are copied as they are.
[[nodiscard]] inline plan build_segmented_sort(const target& where, const iterator& in, const segments& cuts,
                                               const iterator& out, const op& order = less{}) {
  return detail::build_merge_sort(where, {in, out}, &cuts, order);
}

[[nodiscard]] inline plan build_segmented_sort_by_key(const target& where, const iterator& keys,
                                                      const iterator& in, const segments& cuts,
                                                      const iterator& out_keys, const iterator& out,
                                                      const op& order = less{}) {
  return detail::build_merge_sort(where, {in, out, keys, out_keys}, &cuts, order);
}

}  // namespace lanefold::jit
