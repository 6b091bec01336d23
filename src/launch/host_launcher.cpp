// Runs a compiled loop on the library's OpenMP threads.

#include <lanefold/backends/openmp_team.hpp>

#include "launch/cpu_module.hpp"
#include "launch/launcher.hpp"

namespace lanefold::runtime {
namespace {

class host_launcher final : public launcher {
 public:
  host_launcher(const binary& code, const module_needs& needs)
      : module_(code, needs), entry_(module_.entry<entry_point>()) {}

  void run(bound_call& bound, const detail::schedule& /*steps*/, void* /*scratch*/) const override {
    const detail::allocator_heap heap(bound.memory());
    entry_({.count = bound.count(), .team = detail::openmp_team, .heap = heap.if_given()},
           bound.parameters());
  }

  [[nodiscard]] detail::finding inspect(bound_call& bound, const detail::schedule& /*steps*/) const override {
    detail::finding found;
    entry_({.count = bound.count(), .team = detail::openmp_team, .found = &found}, bound.parameters());
    return found;
  }

  [[nodiscard]] heap_counts read_heap_counts(void* /*stream*/) const override {
    return module_.read_heap_counts();
  }

 private:
  using entry_point = void(const detail::host_call&, const void* const* parameters);

  cpu_module module_;
  entry_point* entry_;
};

}  // namespace

std::unique_ptr<launcher> make_host_launcher(const binary& code, const module_needs& needs) {
  return std::make_unique<host_launcher>(code, needs);
}

}  // namespace lanefold::runtime
