// The fixture of these tests: a folder of their own with the cache in it, and other processes.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "c_api/support/checks.hpp"
#include "c_api/support/scoped_variable.hpp"
#include "storage/support/plans.hpp"

namespace lanefold::test {

class StorageTest : public testing::Test {
 protected:
  using words = std::vector<std::string>;

  struct running_probe {
    pid_t id;
    std::filesystem::path output;
  };

  StorageTest();
  ~StorageTest() override;

  // See probe.cpp. Its report ends with "killed" if a signal ended it.
  std::string probe(const words& arguments = {}) { return finish(start_probe(arguments)); }
  running_probe start_probe(words arguments);
  static std::string finish(const running_probe& running);

  [[nodiscard]] std::vector<std::filesystem::path> cache_files() const;

  const std::filesystem::path folder;
  const std::filesystem::path cache = folder / "cache";

 private:
  scoped_variable is_on_{"LANEFOLD_CACHE", ""};
  scoped_variable place_{"LANEFOLD_CACHE_DIR", cache.c_str()};
  scoped_variable limit_{"LANEFOLD_CACHE_BYTES", ""};
  int probe_count_ = 0;
};

// Skips where there is no NVRTC. It asks another process, and so leaves NVRTC out of this one.
class NvrtcStorageTest : public StorageTest {
 protected:
  void SetUp() override;
};

inline auto compiled_and_gave(const std::string& result) {
  return testing::AllOf(testing::ContainsRegex("compiles=[1-9]"), testing::HasSubstr(result + " "));
}

inline auto reused_and_gave(const std::string& result) {
  return testing::AllOf(testing::HasSubstr("compiles=0 nvrtc=absent"), testing::HasSubstr(result + " "));
}

}  // namespace lanefold::test
