// The fixture of tests that also need a grouping route.
#pragma once

#include <memory>

#include "gpu/support/grouping_workload.hpp"
#include "gpu/support/route_test.hpp"

namespace lanefold::test {

class GroupingTest : public RouteTest {
 protected:
  // Made at first use, since through the C ABI that builds plans.
  const grouping_route& groupings() {
    if (!groupings_) {
      groupings_ =
          GetParam() == route_kind::templates ? make_template_grouping_route() : make_c_abi_grouping_route();
    }
    return *groupings_;
  }

  // Runs a workload to its end, after which its kernels are loaded.
  [[nodiscard]] testing::AssertionResult groups_right(grouping_workload& work, std::uint32_t seed, call how) {
    work.write_inputs(seed, how.stream);
    work.select_and_scan(groupings(), how);
    work.fold_groups(groupings(), how);
    const testing::AssertionResult selection = work.selection_was_right(how.stream);
    return selection ? work.groups_were_right(how.stream) : selection;
  }

 private:
  std::unique_ptr<grouping_route> groupings_;
};

}  // namespace lanefold::test
