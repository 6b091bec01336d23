// A compiled job. It never changes, so any number of threads can run it at once.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "compile/program.hpp"
#include "generate/blueprint.hpp"
#include "launch/bound_call.hpp"
#include "launch/launcher.hpp"

namespace lanefold::runtime {

class plan {
 public:
  // Compiles the blueprint, unless the cache has its binary.
  plan(const target& where, blueprint design);

  [[nodiscard]] const std::string& source() const { return design_.source; }
  [[nodiscard]] const binary& code() const { return *code_; }

  [[nodiscard]] std::uint64_t scratch_bytes(std::int64_t count) const;
  void compute(const call& given) const;

 private:
  blueprint design_;
  const binary* code_ = nullptr;
  std::optional<detail::tuning> tuning_;  // None on the host, which has no tiles.
  std::unique_ptr<launcher> launcher_;
};

}  // namespace lanefold::runtime
