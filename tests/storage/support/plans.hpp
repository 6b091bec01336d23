// The plan that most of these tests store, and the C ABI's storage functions with exceptions.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "c_api/support/c_handles.hpp"

namespace lanefold::test {

// out[i] = entry(values[indices[i]]) over int32_t, with those three buffers in slots 0, 1 and 2.
struct gather_recipe {
  std::string target = "host";  // Or "simulator", a CUDA architecture, or "cuda" for the current device.
  std::string entry = "[](int x) { return x; }";
  std::string source{};
  std::string prelude{};
  std::string option{};
  std::string linked_file{};
  std::uint32_t target_flags = 0;
  bool real_comes_first = true;  // In the struct `mixed`, of a float `real` and an int32_t `whole`.
};

owned_builder make_builder_for(const std::string& target, const std::string& prelude = {},
                               const std::string& option = {}, std::uint32_t flags = 0);

owned_plan build_gather(const gather_recipe& recipe);

// Runs a gather with the indices 1 and 0, on the host or the simulator.
std::vector<std::int32_t> run_gather(const owned_plan& plan,
                                     const std::vector<std::int32_t>& values = {5, 6});

template <class Item>
lf_arg arg_of(const std::vector<Item>& items) {
  return {items.data(), items.size() * sizeof(Item)};
}

void compute(const owned_plan& plan, std::int64_t count, const std::vector<lf_arg>& args,
             const lf_launch* launch = nullptr);

std::string inspect(const owned_plan& plan, std::uint32_t what);
std::string save(const owned_plan& plan, const std::vector<const char*>& archs = {});
owned_plan load(const std::string& saved, const char* arch = nullptr);

bool is_nvrtc_loaded();

std::string read_bytes(const std::filesystem::path& path);
void write_bytes(const std::filesystem::path& path, const std::string& bytes);

}  // namespace lanefold::test
