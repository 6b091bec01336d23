// Runs a compiled kernel on the simulator's fibers.

#include <lanefold/backends/simulator/simulate.hpp>
#include <lanefold/core/fault_message.hpp>

#include "launch/cpu_module.hpp"
#include "launch/launcher.hpp"

namespace lanefold::runtime {
namespace {

detail::schedule schedule_of(const launch_shape& shape) {
  constexpr unsigned max_shared_bytes = 227 << 10;  // As on Hopper.
  constexpr std::uint64_t max_blocks = 0x7FFF'FFFF;
  if (shape.shared_bytes > max_shared_bytes) {
    refuse("the launch asks for ", shape.shared_bytes, " bytes of shared memory, but a block can have ",
           max_shared_bytes);
  }
  if (shape.threads() % detail::warp_lanes != 0 || shape.threads() > detail::max_block_threads) {
    fail(error_code::unsupported, "the simulator runs blocks of whole warps and at most ",
         detail::max_block_threads, " threads, not of ", shape.threads());
  }
  if (shape.blocks() > max_blocks) {
    fail(error_code::unsupported, "the simulator runs at most ", max_blocks, " blocks, not ", shape.blocks());
  }
  detail::schedule launch{};
  launch.tiles.tile_count = static_cast<std::uint32_t>(shape.blocks());
  launch.threads = static_cast<int>(shape.threads());
  launch.shared_bytes = static_cast<int>(shape.shared_bytes);
  launch.has_teams = true;
  return launch;
}

class simulator_launcher final : public launcher {
 public:
  simulator_launcher(const binary& code, const module_needs& needs, const simulation& options)
      : module_(code, needs),
        entry_(module_.entry<void()>()),
        options_{.seed = options.seed, .tiny_tiles = options.tiny_tiles} {}

  void run(bound_call& bound, const detail::schedule& steps, void* scratch) const override {
    bound.copy_values();
    // As on a GPU, the kernel goes on after a fault.
    detail::fault found;
    const auto kernel = [&](detail::simulated_machine& machine, detail::tiling tiles) {
      tiles.verdict = &found;
      reinterpret_cast<algorithm_entry*>(entry_)(machine, tiles, bound.parameters());
    };
    detail::simulate(steps, options_, scratch, kernel, bound.memory());
    if (found.exists()) detail::refuse_fault(found);
  }

  [[nodiscard]] detail::finding inspect(bound_call& bound, const detail::schedule& steps) const override {
    detail::check_memory found{};
    run(bound, steps, &found);
    return found.first;
  }

  void run_custom(bound_call& bound, const launch_shape& shape, bool /*is_cooperative*/) const override {
    bound.copy_values();
    const auto kernel = [&](detail::simulated_machine& machine, const detail::tiling& /*tiles*/) {
      reinterpret_cast<custom_entry*>(entry_)(machine, bound.count(), shape.grid.data(), shape.block.data(),
                                              bound.parameters());
    };
    detail::simulate(schedule_of(shape), options_, nullptr, kernel);
  }

  [[nodiscard]] heap_counts read_heap_counts(void* /*stream*/) const override {
    return module_.read_heap_counts();
  }

 private:
  using algorithm_entry = void(detail::simulated_machine&, const detail::tiling&,
                               const void* const* parameters);
  using custom_entry = void(detail::simulated_machine&, std::int64_t count, const unsigned* grid,
                            const unsigned* block, const void* const* parameters);

  cpu_module module_;
  void (*entry_)();  // Of one of those two types.
  simulator_options options_;
};

}  // namespace

std::unique_ptr<launcher> make_simulator_launcher(const binary& code, const module_needs& needs,
                                                  const simulation& options) {
  return std::make_unique<simulator_launcher>(code, needs, options);
}

}  // namespace lanefold::runtime
