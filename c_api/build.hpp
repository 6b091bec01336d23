// What every build function of the C ABI does.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include "algorithms/new_plans.hpp"
#include "builder_handle.hpp"
#include "plan_handle.hpp"

namespace lanefold::c_api {

// `read(builder, desc)` gives one algorithm's description. All else is the same for every algorithm.
template <class Desc, class Read>
lf_status build(lf_builder* builder, const Desc* desc, lf_plan** out, const char* name,
                std::uint32_t known_flags, const Read& read) noexcept {
  return guarded([&] {
    non_null(out, "the result pointer") = nullptr;
    lf_builder& owner = non_null(builder, "the builder");
    if (owner.first_failure) std::rethrow_exception(std::exchange(owner.first_failure, nullptr));

    const std::string subject = std::string("the ") + name + "'s description";
    const Desc given = read_versioned(desc, subject.c_str());
    check_flags(given.flags, known_flags, subject.c_str());
    const runtime::algorithm_description algorithm = read(owner, given);
    runtime::check_new_plan(algorithm);
    const runtime::iterator* future_count = nullptr;
    if constexpr (requires { given.future_count; }) {
      future_count = owner.iterators.optional(given.future_count, "the future count");
    }
    *out =
        std::make_unique<lf_plan>(runtime::copy_description(owner.pieces, algorithm, future_count)).release();
  });
}

inline runtime::slot_index checked_slot(lf_slot slot) {
  runtime::limits::slot.check(slot);
  return slot;
}

runtime::segments_description read_segments(const lf_builder& builder, const lf_segments* segments);

}  // namespace lanefold::c_api
