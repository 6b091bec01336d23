// The CUDA back end on a machine with no GPU. CTest hides any that there is.
#include <gtest/gtest.h>

#include "support/checks.hpp"

namespace lanefold::test {
namespace {

TEST(NoGpu, EveryCallSaysSoAndWritesNothing) {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) == cudaSuccess) GTEST_SKIP() << "a GPU is visible";

  int item = 7;
  const auto is_unavailable = [](const auto& call) {
    return is_refused(call, "no usable GPU", error_code::unavailable);
  };
  EXPECT_TRUE(is_unavailable([&] { lanefold::exclusive_scan(backend(), &item, &item, 1, plus{}, 0); }));
  EXPECT_TRUE(is_unavailable([&] { lanefold::reduce(backend(), &item, &item, 1, plus{}, 1); }));
  EXPECT_TRUE(is_unavailable([&] { lanefold::transform(backend(), &item, &item, 1, negate{}); }));
  EXPECT_TRUE(is_unavailable([&] { scan_scratch_bytes(&item, &item, 1); }));
  EXPECT_EQ(item, 7);
}

}  // namespace
}  // namespace lanefold::test
