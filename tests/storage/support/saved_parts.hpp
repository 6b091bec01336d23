// A saved plan taken apart, as docs/cache-and-saved-plans.md lays it out. It shares no code with the library,
// so it also checks that the library keeps to that page.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lanefold::test {

struct saved_parts {
  struct build {
    std::string platform;
    std::string code;
  };

  explicit saved_parts(const std::string& saved);

  // With the right lengths and checksum, whatever the parts hold.
  [[nodiscard]] std::string sealed() const;

  std::uint32_t version;
  std::string description;
  std::string headers;
  std::string kernel_digest;
  std::vector<build> builds;
};

}  // namespace lanefold::test
