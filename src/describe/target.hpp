// What a builder's plans are compiled for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lanefold::runtime {

// The values are those of the C ABI.
enum class backend_kind : std::uint8_t { cuda, host, simulator };

std::string_view backend_name(backend_kind backend);

struct architecture {
  int number = 0;           // The compute capability times ten.
  std::string suffix;       // "a" in sm_90a.
  bool is_virtual = false;  // compute_80: PTX only.

  [[nodiscard]] std::string name() const;
  [[nodiscard]] bool outlives_its_generation() const { return is_virtual && suffix.empty(); }
  // `device` is a compute capability times ten.
  [[nodiscard]] bool runs_on(int device) const;
};

architecture parse_architecture(std::string_view name);

struct simulation {
  std::uint32_t seed = 0;
  bool tiny_tiles = false;
};

enum class debug_level : std::uint8_t { none, lines, full };

struct target {
  backend_kind backend = backend_kind::cuda;
  std::optional<architecture> arch;  // None: the device that is current at the build.
  std::string prelude;
  std::vector<std::string> options;
  simulation simulator;
  debug_level debug = debug_level::none;
  bool counts_allocations = false;
  bool is_checked = false;
};

}  // namespace lanefold::runtime
