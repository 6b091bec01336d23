// The check that a call reports bad data, as the back end under test does that.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

#include "support/checks.hpp"

namespace lanefold::test {

// On the CPU the call throws `message`. On a GPU an assertion names `cause` and ends the context, so there
// the call runs in a process of its own.
template <class Call>
void expect_fault(const Call& call, [[maybe_unused]] const std::string& message,
                  [[maybe_unused]] const char* cause) {
#if defined(__CUDACC__)
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto call_and_exit = [&] {
    try {
      call();
    } catch (const error& failure) {
      // A later launch of the call may already meet the failed assertion.
      if (failure.code() != error_code::device_failed) throw;
    }
    std::_Exit(cudaDeviceSynchronize() == cudaErrorAssert ? EXIT_SUCCESS : EXIT_FAILURE);
  };
  EXPECT_EXIT(call_and_exit(), testing::ExitedWithCode(EXIT_SUCCESS), cause);
#else
  EXPECT_TRUE(is_refused(call, message));
#endif
}

}  // namespace lanefold::test
