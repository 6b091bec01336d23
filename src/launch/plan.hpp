// A compiled job. It never changes, so any number of threads can run it at once.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "cache/binary_cache.hpp"
#include "cache/input_watch.hpp"
#include "compile/program.hpp"
#include "describe/description.hpp"
#include "generate/generated_code.hpp"
#include "launch/bound_call.hpp"
#include "launch/launcher.hpp"

namespace lanefold::runtime {

// What a description gives the compiler for `arch`, whatever its target names. It needs no compiler and no
// GPU. Only CUDA reads `arch`.
program program_for(const description& described, const architecture& arch);

// The compute capability, times ten, of the device that this thread would compute on.
int current_architecture();

// The one that the target names, else the best that NVRTC has for the current device.
architecture architecture_to_build(const target& where);

class plan {
 public:
  // Compiles for the description's target, unless the cache has the binary.
  explicit plan(description described);

  // Needs no compiler: `code` was compiled from program_for(described, arch).
  // If the target names no architecture, it is tuned for the current device and loaded there now.
  plan(description described, architecture arch, shared_binary code);

  [[nodiscard]] const description& described() const { return described_; }
  [[nodiscard]] const architecture& arch() const { return arch_; }  // That of code().
  [[nodiscard]] const binary& code() const { return *code_; }
  [[nodiscard]] const std::string& source() const { return generated_.source; }
  [[nodiscard]] const call_contract& contract() const { return generated_.contract; }
  [[nodiscard]] const type* accumulator() const { return generated_.accumulator; }
  [[nodiscard]] bool has_callbacks() const { return !generated_.module.callbacks.empty(); }
  [[nodiscard]] bool has_linked_code() const { return !generated_.links.empty(); }

  // What a build of its description for any architecture would read, as it was at this build.
  [[nodiscard]] const header_set& headers() const;

  // Whether a file that the build read has changed since, or one that it sought has appeared.
  [[nodiscard]] bool is_stale() const { return inputs_.sees_change(); }

  // Disassembled at the first call.
  [[nodiscard]] const std::string& sass() const;
  [[nodiscard]] heap_counts read_heap_counts(void* stream) const;

  [[nodiscard]] std::uint64_t scratch_bytes(const call& given) const;
  [[nodiscard]] std::uint32_t resident_blocks(const call& given) const;
  void compute(call given) const;

 private:
  void prepare_launcher();
  [[nodiscard]] detail::call_sizes checked_sizes(const call& given) const;
  void launch(const call& given) const;
  void check_data(bound_call& bound, const detail::call_sizes& sizes) const;
  void check_repeats(bound_call& bound, void* scratch) const;
  [[nodiscard]] const launch_shape& shape_of(const call& given) const;

  description described_;
  architecture arch_;
  generated_code generated_;
  input_watch inputs_;
  shared_binary code_;
  std::optional<header_set> headers_of_all_overloads_;
  std::optional<detail::tuning> tuning_;  // None on the host, which has no tiles.
  std::unique_ptr<launcher> launcher_;

  mutable std::mutex sass_mutex_;
  mutable std::optional<std::string> sass_;
};

}  // namespace lanefold::runtime
