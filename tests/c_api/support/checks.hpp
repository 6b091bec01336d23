// Assertions about refusals: the right status, and a message that names the cause.
#pragma once

#include <functional>
#include <initializer_list>
#include <string_view>

#include <gtest/gtest.h>

#include <lanefold/jit.hpp>

namespace lanefold::test {

using phrases = std::initializer_list<std::string_view>;

testing::AssertionResult mentions(std::string_view text, phrases wanted);

// For a function of the C ABI that has just returned `status`.
testing::AssertionResult is_refusal(lf_status status, lf_status expected, phrases wanted);

testing::AssertionResult throws(const std::function<void()>& call, error_code expected, phrases wanted);

}  // namespace lanefold::test
