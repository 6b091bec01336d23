// Each call must give the one error that the comment before it begins. See check.cmake.
#include <lanefold/backends/simulator.hpp>
#include <lanefold/teams.hpp>

namespace lf = lanefold;

void mistakes(lf::simulator_backend simulator, int* in, int* out) {
  // error: team_transform takes (back end, inputs..., output, count, team size, op)
  lf::team_transform(simulator, in, out, 64, lf::negate{});
  // error: the host back end has no teams
  lf::team_transform(lf::host_backend{}, in, out, 64, 32, lf::negate{});
  // error: teams take no future count
  lf::team_for_each(simulator, out, lf::future_count(in, 64), 32, [](int) {});
}

LANEFOLD_DEVICE void collective_mistakes(lf::fold_memory<int>& memory, int item) {
  // error: the operator is not associative
  lf::block_reduce(memory, item, lf::minus{});
  // error: a collective's sum of bools would be a bool
  lf::warp_exclusive_scan(item > 0, lf::plus{}, 0);
}
