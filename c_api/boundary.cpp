#include "boundary.hpp"

#include <new>
#include <string>

namespace lanefold::c_api {
namespace {

thread_local std::string last_message;
thread_local const char* last_error = "";

lf_status report(lf_status status, const char* message) noexcept {
  try {
    last_message = message;
    last_error = last_message.c_str();
  } catch (const std::bad_alloc&) {
    last_error = "out of host memory for the error message";
  }
  return status;
}

}  // namespace

lf_status report_current_exception() noexcept {
  try {
    throw;
  } catch (const error& failure) {
    return report(static_cast<lf_status>(failure.code()), failure.what());
  } catch (const std::bad_alloc&) {
    return report(LF_OUT_OF_MEMORY, "out of host memory");
  } catch (const std::exception& failure) {
    return report(LF_INTERNAL, failure.what());
  } catch (...) {
    return report(LF_INTERNAL, "an exception of unknown type was thrown");
  }
}

void check_other_version(const void* given, std::uint32_t size, std::size_t known_size, const char* name) {
  const bool splits_a_member = size < known_size && size % sizeof(void*) != 0;
  if (size == 0 || size > largest_plausible_size || splits_a_member) {
    runtime::refuse(name, " has the size ", size, ": set its `size` to its sizeof");
  }
  if (size <= known_size) return;

  const auto newer_members = std::span(static_cast<const unsigned char*>(given), size).subspan(known_size);
  if (std::ranges::any_of(newer_members, [](unsigned char byte) { return byte != 0; })) {
    runtime::fail(error_code::unsupported, name, " uses members unknown to this version: its size is ", size,
                  ", and ours is ", known_size);
  }
}

}  // namespace lanefold::c_api

const char* lf_last_error(void) { return lanefold::c_api::last_error; }
