// The builder as C sees it: it vouches for handles, and remembers its first failure.
#pragma once

#include <exception>
#include <unordered_set>
#include <utility>
#include <vector>

#include "boundary.hpp"
#include "describe/builder.hpp"
#include "describe/identifier.hpp"
#include "lanefold.h"

namespace lanefold::c_api {

// The handles of one kind that a builder has given out. Any other pointer is refused without being read.
template <class Handle, class Piece>
class handle_set {
 public:
  const Handle* give_out(const Piece& piece) {
    return *handles_.insert(reinterpret_cast<const Handle*>(&piece)).first;
  }

  const Piece& required(const Handle* handle, const char* name) const {
    if (handle == nullptr) runtime::refuse(name, " is null");
    if (!handles_.contains(handle)) runtime::refuse(name, " was not made by this builder");
    return *reinterpret_cast<const Piece*>(handle);
  }

  const Piece* optional(const Handle* handle, const char* name) const {
    return handle == nullptr ? nullptr : &required(handle, name);
  }

  std::vector<const Piece*> required(std::span<const Handle* const> list, const char* name) const {
    std::vector<const Piece*> pieces;
    for (const Handle* handle : list) pieces.push_back(&required(handle, name));
    return pieces;
  }

 private:
  std::unordered_set<const Handle*> handles_;
};

inline runtime::backend_kind checked_backend(std::uint32_t backend) {
  if (backend > LF_BACKEND_SIMULATOR) runtime::fail(error_code::unsupported, "unknown back end ", backend);
  return static_cast<runtime::backend_kind>(backend);
}

inline runtime::scalar_kind checked_scalar(std::uint32_t scalar) {
  if (scalar < LF_BOOL || scalar > LF_C128)
    runtime::fail(error_code::unsupported, "unknown scalar type ", scalar);
  return static_cast<runtime::scalar_kind>(scalar);
}

inline runtime::slot_index checked_slot(lf_slot slot) {
  runtime::limits::slot.check(slot);
  return slot;
}

// Null gives the default.
runtime::target read_target(const lf_target* given);

}  // namespace lanefold::c_api

struct lf_builder {
  explicit lf_builder(lanefold::runtime::target target) : pieces(std::move(target)) {}

  lanefold::runtime::builder pieces;
  lanefold::c_api::handle_set<lf_type, lanefold::runtime::type> types;
  lanefold::c_api::handle_set<lf_code, lanefold::runtime::linked_code> code;
  lanefold::c_api::handle_set<lf_op, lanefold::runtime::op> ops;
  lanefold::c_api::handle_set<lf_iter, lanefold::runtime::iterator> iterators;
  std::exception_ptr first_failure;
  std::exception_ptr latest_failure;
};

namespace lanefold::c_api {

inline const lf_type* give_out(lf_builder& builder, const runtime::type& made) {
  return builder.types.give_out(made);
}

inline const lf_code* give_out(lf_builder& builder, runtime::linked_code made) {
  return builder.code.give_out(builder.pieces.keep(std::move(made)));
}

inline const lf_op* give_out(lf_builder& builder, runtime::op made) {
  return builder.ops.give_out(builder.pieces.keep(std::move(made)));
}

inline const lf_iter* give_out(lf_builder& builder, runtime::iterator made) {
  return builder.iterators.give_out(builder.pieces.keep(std::move(made)));
}

// The handle of what `make` returns, or null, with the failure kept for the next build.
template <class Make>
auto construct(lf_builder* builder, const Make& make) noexcept -> decltype(give_out(*builder, make())) {
  try {
    lf_builder& owner = non_null(builder, "the builder");
    return give_out(owner, make());
  } catch (...) {
    report_current_exception();
    if (builder == nullptr) return nullptr;
    builder->latest_failure = std::current_exception();
    if (!builder->first_failure) builder->first_failure = builder->latest_failure;
    return nullptr;
  }
}

// For a call that uses what was constructed. It first reports, and forgets, a constructor's failure.
template <class Body>
lf_status with_builder(lf_builder* builder, const Body& body) noexcept {
  try {
    lf_builder& owner = non_null(builder, "the builder");
    if (owner.first_failure) std::rethrow_exception(std::exchange(owner.first_failure, nullptr));
    body(owner);
    return LF_OK;
  } catch (...) {
    if (builder != nullptr) builder->latest_failure = std::current_exception();
    return report_current_exception();
  }
}

template <class Desc>
std::vector<const runtime::linked_code*> read_code_list(const lf_builder& builder, const Desc& desc) {
  const auto handles =
      checked_array(desc.code, desc.code_count, "the array of linked code", runtime::limits::linked_count);
  return builder.code.required(handles, "a piece of linked code");
}

// The members that an op and a kernel share, beyond their text.
template <class Desc>
void read_references(const lf_builder& builder, const Desc& desc, runtime::op& made) {
  if (desc.name != nullptr) made.name = runtime::checked_file_name(desc.name);
  made.code = read_code_list(builder, desc);
  for (const lf_callee& each :
       checked_array(desc.callees, desc.callee_count, "the array of callees", runtime::limits::op_count)) {
    runtime::add_callee(made, each.name, builder.ops.required(each.op, "a callee's op"));
  }
}

}  // namespace lanefold::c_api
