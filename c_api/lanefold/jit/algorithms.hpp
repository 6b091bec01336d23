// Builds scan, reduce, transform and for_each. Every build function has the order of its template: target,
// inputs, outputs, op, init. The count comes with each compute call.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <lanefold.h>
#include <lanefold/jit/builder.hpp>
#include <lanefold/jit/iterators.hpp>
#include <lanefold/jit/library.hpp>
#include <lanefold/jit/ops.hpp>
#include <lanefold/jit/plan.hpp>
#include <lanefold/jit/types.hpp>

namespace lanefold::jit {

// An init is any iterator, whose first item is read when the work runs. These are the usual kinds.
template <class Item>
using value = constant_iterator<Item>;

template <class Item>
using future = buffer<const Item>;

inline constexpr std::nullopt_t no_init = std::nullopt;

// A future count is read when the work runs, and cut to the range from zero to the call's count.
struct count_options {
  std::optional<iterator> future_count{};
};

struct scan_options {
  std::optional<iterator> total{};  // Receives the fold of init and every item.
  std::optional<type> accumulator{};
  std::optional<iterator> future_count{};
};

struct reduce_options {
  std::optional<type> accumulator{};
  std::optional<iterator> future_count{};
};

namespace detail {

inline plan build_scan(const target& where, std::uint32_t flags, const iterator& in, const iterator& out,
                       const op& combine, const std::optional<iterator>& init, const scan_options& options) {
  builder builder(where);
  auto desc = sized<lf_scan_desc>();
  desc.flags = flags;
  desc.in = builder.make(in);
  desc.out = make_output(builder, out);
  desc.op = builder.make(combine);
  desc.init = builder.make(init);
  desc.total = make_output(builder, options.total);
  desc.accumulator = builder.make(options.accumulator);
  desc.future_count = builder.make(options.future_count);
  return {builder, lf_scan_build, desc};
}

}  // namespace detail

[[nodiscard]] inline plan build_inclusive_scan(const target& where, const iterator& in, const iterator& out,
                                               const op& combine = plus{},
                                               const std::optional<iterator>& init = no_init,
                                               const scan_options& options = {}) {
  return detail::build_scan(where, 0, in, out, combine, init, options);
}

[[nodiscard]] inline plan build_exclusive_scan(const target& where, const iterator& in, const iterator& out,
                                               const op& combine, const iterator& init,
                                               const scan_options& options = {}) {
  return detail::build_scan(where, LF_SCAN_EXCLUSIVE, in, out, combine, init, options);
}

[[nodiscard]] inline plan build_reduce(const target& where, const iterator& in, const iterator& out,
                                       const op& combine = plus{},
                                       const std::optional<iterator>& init = no_init,
                                       const reduce_options& options = {}) {
  detail::builder builder(where);
  auto desc = detail::sized<lf_reduce_desc>();
  desc.in = builder.make(in);
  desc.out = detail::make_output(builder, out);
  desc.op = builder.make(combine);
  desc.init = builder.make(init);
  desc.accumulator = builder.make(options.accumulator);
  desc.future_count = builder.make(options.future_count);
  return {builder, lf_reduce_build, desc};
}

// `function` takes one argument from each input.
[[nodiscard]] inline plan build_transform(const target& where, const std::vector<iterator>& inputs,
                                          const iterator& out, const op& function,
                                          const count_options& options = {}) {
  detail::builder builder(where);
  const std::vector<const lf_iter*> made_inputs = builder.make(inputs);
  auto desc = detail::sized<lf_transform_desc>();
  desc.in = made_inputs.data();
  desc.in_count = made_inputs.size();
  desc.out = detail::make_output(builder, out);
  desc.op = builder.make(function);
  desc.future_count = builder.make(options.future_count);
  return {builder, lf_transform_build, desc};
}

[[nodiscard]] inline plan build_transform(const target& where, const iterator& in, const iterator& out,
                                          const op& function, const count_options& options = {}) {
  return build_transform(where, std::vector{in}, out, function, options);
}

// Calls `function` once with a copy of each item, for its effects.
[[nodiscard]] inline plan build_for_each(const target& where, const iterator& in, const op& function,
                                         const count_options& options = {}) {
  detail::builder builder(where);
  auto desc = detail::sized<lf_for_each_desc>();
  desc.in = builder.make(in);
  desc.op = builder.make(function);
  desc.future_count = builder.make(options.future_count);
  return {builder, lf_for_each_build, desc};
}

}  // namespace lanefold::jit
