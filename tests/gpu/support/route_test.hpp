// The fixture of tests that run once by each route.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <string>

#include "gpu/support/route.hpp"
#include "gpu/support/stream_test.hpp"
#include "gpu/support/workload.hpp"

namespace lanefold::test {

// More tiles than one node of the look-back tree has children, and a ragged end.
inline constexpr std::int64_t many_tiles = 300'007;

// More tiles than a card holds at once, and than two levels of the tree do.
inline constexpr std::int64_t many_waves = 20'000'003;

enum class route_kind { templates, c_abi };

class RouteTest : public StreamTest, public testing::WithParamInterface<route_kind> {
 protected:
  void SetUp() override {
    StreamTest::SetUp();
    if (!IsSkipped()) route_ = make_route();
  }

  static std::unique_ptr<route> make_route() {
    return GetParam() == route_kind::templates ? make_template_route() : make_c_abi_route();
  }

  [[nodiscard]] const route& jobs() const { return *route_; }

  // Runs a workload to its end, after which its kernels are loaded and the stream has its scratch.
  [[nodiscard]] testing::AssertionResult runs_right(workload& work, cudaStream_t on) const {
    work.run(jobs(), 0, {on});
    return work.was_right(on);
  }

 private:
  std::unique_ptr<route> route_;
};

inline auto both_routes() { return testing::Values(route_kind::templates, route_kind::c_abi); }

inline std::string route_name(const testing::TestParamInfo<route_kind>& test) {
  return test.param == route_kind::templates ? "templates" : "c_abi";
}

}  // namespace lanefold::test
