#pragma once

#include <gmock/gmock.h>

#include <string>

#include <lanefold/core/error.hpp>

namespace lanefold::test {

// Matches a function that throws lanefold::error with this code and these words in its message.
inline auto is_refused(error_code code, const std::string& words) {
  using testing::Property;
  return testing::Throws<error>(
      testing::AllOf(Property(&error::code, code), Property(&error::what, testing::HasSubstr(words))));
}

}  // namespace lanefold::test
