// What every function of the C ABI does at the boundary: it reads versioned structs, checks pointers, and
// turns exceptions into statuses.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <exception>
#include <span>

#include "lanefold.h"
#include "limits.hpp"
#include "refuse.hpp"

namespace lanefold::c_api {

inline constexpr std::uint32_t largest_plausible_size = 4096;

// It lives as long as the exception.
const char* message_of(const std::exception_ptr& thrown) noexcept;

// For a catch block: makes the exception this thread's last error.
lf_status report_current_exception() noexcept;

template <class Body>
lf_status guarded(const Body& body) noexcept {
  try {
    body();
    return LF_OK;
  } catch (...) {
    return report_current_exception();
  }
}

// Gives the caller a copy of this thread's last error, or null after a success.
void copy_error(lf_status status, char** destination) noexcept;

// The same, for a call whose struct may ask for the message.
template <class Struct, class Body>
lf_status guarded(const Struct* given, const Body& body) noexcept {
  const lf_status status = guarded(body);
  const bool has_member = given != nullptr && given->size >= offsetof(Struct, error) + sizeof given->error &&
                          given->size <= largest_plausible_size;
  if (has_member && given->error != nullptr) copy_error(status, given->error);
  return status;
}

template <class T>
T& non_null(T* pointer, const char* name) {
  if (pointer == nullptr) runtime::refuse(name, " is null");
  return *pointer;
}

template <class T>
std::span<const T> checked_array(const T* first, std::size_t count, const char* name,
                                 const runtime::limit& most) {
  most.check(count);
  if (first == nullptr && count > 0) runtime::refuse(name, " is null");
  return {first, count};
}

inline void check_flags(std::uint32_t flags, std::uint32_t known, const char* name) {
  if ((flags & ~known) != 0)
    runtime::fail(error_code::unsupported, name, " has unknown flags ", flags & ~known);
}

// Refuses a size that no version of a struct has, and newer members that are in use.
void check_other_version(const void* given, std::uint32_t size, std::size_t known_size, const char* name);

// A copy of a struct that begins with its size. Members that the caller's version lacks are zero.
template <class Struct>
Struct read_versioned(const Struct* given, const char* name) {
  if (given == nullptr) runtime::refuse(name, " is null");
  std::uint32_t size = 0;
  std::memcpy(&size, given, sizeof size);
  if (size == sizeof(Struct)) return *given;

  check_other_version(given, size, sizeof(Struct), name);
  Struct copy{};
  std::memcpy(&copy, given, std::min<std::size_t>(size, sizeof copy));
  return copy;
}

// Fills in as much of such a struct as the caller's version has. Members that ours lacks become zero.
template <class Struct>
void write_versioned(Struct* out, const char* name, Struct value) {
  std::memcpy(&value.size, &non_null(out, name), sizeof value.size);
  if (value.size < sizeof value.size || value.size > largest_plausible_size ||
      value.size % alignof(Struct) != 0) {
    runtime::refuse(name, " has the size ", value.size, ": set its `size` to its sizeof");
  }
  std::memset(out, 0, value.size);
  std::memcpy(out, &value, std::min<std::size_t>(value.size, sizeof value));
}

}  // namespace lanefold::c_api
