// GoogleTest's main, with an exit status that tells CTest when nothing was tested.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>

namespace {

constexpr int exit_skipped = 77;

}  // namespace

int main(int argc, char** argv) {
  // As cmake/Testing.cmake does, for a program that is run by hand.
  setenv("LANEFOLD_CACHE", "0", /*overwrite=*/0);
  testing::InitGoogleMock(&argc, argv);
  const int status = RUN_ALL_TESTS();
  const testing::UnitTest& run = *testing::UnitTest::GetInstance();
  if (status != EXIT_SUCCESS || GTEST_FLAG_GET(list_tests) || run.successful_test_count() > 0) return status;

  if (run.skipped_test_count() > 0) return exit_skipped;
  std::cerr << "No test matches the filter.\n";
  return EXIT_FAILURE;
}
