// What every build function of the C ABI does.
#pragma once

#include <memory>

#include "builder_handle.hpp"
#include "plan_handle.hpp"

namespace lanefold::c_api {

// `read(builder)` gives the description of an algorithm or of a custom kernel.
template <class Read>
lf_status build_plan(lf_builder* builder, lf_plan** out, const Read& read) noexcept {
  if (out != nullptr) *out = nullptr;
  return with_builder(builder, [&](lf_builder& owner) {
    lf_plan*& result = non_null(out, "the result pointer");
    result = std::make_unique<lf_plan>(runtime::copy_description(owner.pieces, read(owner))).release();
  });
}

// Checks the member's handle or slot, and sets it unless the handle is null.
void set_member(const lf_builder& builder, runtime::algorithm_description& algorithm, const lf_member& given);

}  // namespace lanefold::c_api
