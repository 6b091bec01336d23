#include "c_api/support/checks.hpp"

namespace lanefold::test {
namespace {

testing::AssertionResult matches(int status, std::string_view message, int expected, phrases wanted) {
  if (status == expected) return mentions(message, wanted);
  return testing::AssertionFailure() << "status " << status << ", not " << expected << ": " << message;
}

}  // namespace

testing::AssertionResult mentions(std::string_view text, phrases wanted) {
  for (const std::string_view phrase : wanted) {
    if (text.find(phrase) == std::string_view::npos) {
      return testing::AssertionFailure() << "no \"" << phrase << "\" in: " << text.substr(0, 2000);
    }
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult is_refusal(lf_status status, lf_status expected, phrases wanted) {
  return matches(status, status == LF_OK ? "it succeeded" : lf_last_error(), expected, wanted);
}

testing::AssertionResult throws(const std::function<void()>& call, error_code expected, phrases wanted) {
  try {
    call();
  } catch (const error& failure) {
    return matches(static_cast<int>(failure.code()), failure.what(), static_cast<int>(expected), wanted);
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace lanefold::test
