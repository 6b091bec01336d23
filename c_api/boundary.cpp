#include "boundary.hpp"

#include <new>
#include <string>

namespace lanefold::c_api {
namespace {

thread_local std::string last_message;
thread_local const char* last_error = "";

struct failure_report {
  lf_status status;
  const char* message;  // It lives as long as the exception.
};

failure_report report_of(const std::exception_ptr& thrown) noexcept {
  try {
    std::rethrow_exception(thrown);
  } catch (const error& failure) {
    return {static_cast<lf_status>(failure.code()), failure.what()};
  } catch (const std::bad_alloc&) {
    return {LF_OUT_OF_MEMORY, "out of host memory"};
  } catch (const std::exception& failure) {
    return {LF_INTERNAL, failure.what()};
  } catch (...) {
    return {LF_INTERNAL, "an exception of unknown type was thrown"};
  }
}

}  // namespace

const char* message_of(const std::exception_ptr& thrown) noexcept { return report_of(thrown).message; }

lf_status report_current_exception() noexcept {
  const failure_report report = report_of(std::current_exception());
  try {
    last_message = report.message;
    last_error = last_message.c_str();
  } catch (const std::bad_alloc&) {
    last_error = "out of host memory for the error message";
  }
  return report.status;
}

void copy_error(lf_status status, char** destination) noexcept {
  *destination = status == LF_OK ? nullptr : strdup(last_error);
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
