// The builder as C sees it: it vouches for handles, and remembers its first failure.
#pragma once

#include <exception>
#include <unordered_set>
#include <utility>
#include <vector>

#include "boundary.hpp"
#include "describe/builder.hpp"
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

}  // namespace lanefold::c_api

struct lf_builder {
  explicit lf_builder(lanefold::runtime::target target) : pieces(std::move(target)) {}

  lanefold::runtime::builder pieces;
  lanefold::c_api::handle_set<lf_type, lanefold::runtime::type> types;
  lanefold::c_api::handle_set<lf_op, lanefold::runtime::op> ops;
  lanefold::c_api::handle_set<lf_iter, lanefold::runtime::iterator> iterators;
  std::exception_ptr first_failure;
};
