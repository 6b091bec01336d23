// Runs a compiled kernel on the simulator's fibers.

#include <lanefold/backends/simulator/simulate.hpp>

#include "launch/launcher.hpp"

namespace lanefold::runtime {
namespace {

class simulator_launcher final : public launcher {
 public:
  simulator_launcher(const binary& code, const simulation& options)
      : entry_(code.entry<entry_point>()), options_{.seed = options.seed, .tiny_tiles = options.tiny_tiles} {}

  void run(bound_call& bound, const detail::schedule& steps, void* scratch) const override {
    const auto kernel = [&](detail::simulated_machine& machine, const detail::tiling& tiles) {
      entry_(machine, tiles, bound.parameters());
    };
    detail::simulate(steps, options_, scratch, kernel);
  }

 private:
  using entry_point = void(detail::simulated_machine&, const detail::tiling&, const void* const* parameters);

  entry_point* entry_;
  simulator_options options_;
};

}  // namespace

std::unique_ptr<launcher> make_simulator_launcher(const binary& code, const simulation& options) {
  return std::make_unique<simulator_launcher>(code, options);
}

}  // namespace lanefold::runtime
