// Owners of the C ABI's handles, for tests that call it directly.
#pragma once

#include <cstdint>
#include <memory>

#include <lanefold.h>
#include <lanefold/jit.hpp>

namespace lanefold::test {

// lf_scan_build, or one of its siblings.
template <class Desc>
using build_function = lf_status (*)(lf_builder*, const Desc*, lf_plan**);

using owned_builder = std::unique_ptr<lf_builder, decltype(&lf_builder_destroy)>;
using owned_plan = std::unique_ptr<lf_plan, decltype(&lf_plan_destroy)>;

// A struct of the ABI with its size set and every other member at its default.
template <class Struct>
Struct sized() {
  Struct made{};
  made.size = sizeof made;
  return made;
}

inline owned_builder make_builder(std::uint32_t backend, std::uint32_t flags = 0) {
  auto target = sized<lf_target>();
  target.backend = backend;
  target.flags = flags;
  lf_builder* made = nullptr;
  jit::check(lf_builder_create(&target, &made));
  return {made, lf_builder_destroy};
}

// An inclusive sum of int32_t from slot 0 into slot 1.
inline lf_scan_desc describe_sum(lf_builder* builder) {
  auto desc = sized<lf_scan_desc>();
  desc.in = lf_iter_buffer(builder, lf_type_scalar(builder, LF_I32), 0);
  desc.out = lf_iter_buffer(builder, lf_type_scalar(builder, LF_I32), 1);
  desc.op = lf_op_builtin(builder, LF_PLUS);
  return desc;
}

inline owned_plan build_scan(lf_builder* builder, const lf_scan_desc& desc) {
  lf_plan* made = nullptr;
  jit::check(lf_scan_build(builder, &desc, &made));
  return {made, lf_plan_destroy};
}

}  // namespace lanefold::test
