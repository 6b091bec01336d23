// Thrust's iterators keep their 16-byte accesses, as the PTX of packet_kernels.cu shows. Needs no GPU.
#include <gtest/gtest.h>

#include <fstream>
#include <stdexcept>
#include <string>

namespace {

struct wide_accesses {
  int loads = 0;
  int stores = 0;
};

bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

// The 16-byte accesses to global memory in the kernel whose operator has this name.
wide_accesses wide_accesses_of(const std::string& name) {
  const std::string mangled_name = std::to_string(name.size()) + name;
  std::ifstream ptx(PTX_PATH);
  wide_accesses found;
  int kernels = 0;
  bool is_inside = false;
  for (std::string line; std::getline(ptx, line);) {
    if (contains(line, ".entry ")) {
      is_inside = contains(line, mangled_name);
      kernels += is_inside ? 1 : 0;
    }
    const bool is_wide = contains(line, ".v4.") && contains(line, "32 ");
    if (is_inside && is_wide && contains(line, "ld.global.")) ++found.loads;
    if (is_inside && is_wide && contains(line, "st.global.")) ++found.stores;
  }
  if (kernels != 1) throw std::runtime_error(std::to_string(kernels) + " kernels are named " + name);
  return found;
}

TEST(ThrustPackets, OneArrayMovesAsThroughRawPointers) {
  const wide_accesses raw = wide_accesses_of("raw_pointers");
  ASSERT_GT(raw.loads, 0);
  ASSERT_GT(raw.stores, 0);
  for (const char* name : {"device_pointers", "vector_iterators", "reversed", "beside_generators"}) {
    EXPECT_EQ(wide_accesses_of(name).loads, raw.loads) << name;
    EXPECT_EQ(wide_accesses_of(name).stores, raw.stores) << name;
  }
}

TEST(ThrustPackets, EachPartOfAZipMovesInPackets) {
  const wide_accesses raw = wide_accesses_of("raw_pointers");
  EXPECT_EQ(wide_accesses_of("zipped").loads, 2 * raw.loads);
  EXPECT_EQ(wide_accesses_of("zipped").stores, 2 * raw.stores);
  EXPECT_EQ(wide_accesses_of("transformed").loads, 2 * raw.loads);
  EXPECT_EQ(wide_accesses_of("transformed").stores, raw.stores);
}

TEST(ThrustPackets, ScanAndReduceKeepThemUnderNestedIterators) {
  EXPECT_GE(wide_accesses_of("nested_scan").loads, 2);
  EXPECT_GE(wide_accesses_of("nested_scan").stores, 1);
  EXPECT_GE(wide_accesses_of("nested_reduce").loads, 2);
}

TEST(ThrustPackets, AnIteratorWithNoEquivalentHasNone) {
  EXPECT_EQ(wide_accesses_of("not_lowered").loads, 0);
}

}  // namespace
