#include "describe/target.hpp"

#include <charconv>

#include "refuse.hpp"

namespace lanefold::runtime {

std::string_view backend_name(backend_kind backend) {
  if (backend == backend_kind::cuda) return "CUDA";
  return backend == backend_kind::host ? "host" : "simulator";
}

std::string architecture::name() const {
  return (is_virtual ? "compute_" : "sm_") + std::to_string(number) + suffix;
}

bool architecture::runs_on(int device) const {
  if (suffix == "a") return device == number;
  return device >= number && (outlives_its_generation() || device / 10 == number / 10);
}

architecture parse_architecture(std::string_view name) {
  architecture arch;
  arch.is_virtual = name.starts_with("compute_");
  const std::string_view version = name.substr(name.find('_') + 1);
  std::from_chars(version.data(), version.data() + version.size(), arch.number);
  if (name.ends_with('a') || name.ends_with('f')) arch.suffix = name.back();

  if (arch.number <= 0 || arch.name() != name) {
    refuse("the architecture \"", name.substr(0, 40), "\" is not of the form sm_90 or compute_80");
  }
  return arch;
}

}  // namespace lanefold::runtime
