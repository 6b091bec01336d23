// Runs a compiled loop on the library's OpenMP threads.

#include <lanefold/backends/openmp_team.hpp>

#include "launch/launcher.hpp"

namespace lanefold::runtime {
namespace {

class host_launcher final : public launcher {
 public:
  explicit host_launcher(const binary& code) : entry_(code.entry<entry_point>()) {}

  void run(bound_call& bound, const detail::schedule& /*steps*/, void* /*scratch*/) const override {
    entry_({.count = bound.count(), .team = detail::openmp_team}, bound.parameters());
  }

 private:
  using entry_point = void(const detail::host_call&, const void* const* parameters);

  entry_point* entry_;
};

}  // namespace

std::unique_ptr<launcher> make_host_launcher(const binary& code) {
  return std::make_unique<host_launcher>(code);
}

}  // namespace lanefold::runtime
