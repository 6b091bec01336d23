// Damaged plans, sealed again so that they get past the checksum: any refusal, never a crash.
//
// The compilers are hidden and no plan is run. What a damaged plan would compile or run is code, which a
// loader must trust.
#include <array>
#include <filesystem>
#include <map>
#include <random>
#include <set>

#include <gtest/gtest.h>

#include "c_api/support/scoped_variable.hpp"
#include "c_api/support/seeds.hpp"
#include "storage/support/plans.hpp"
#include "storage/support/saved_parts.hpp"

namespace lanefold::test {
namespace {

class vandal {
 public:
  explicit vandal(unsigned seed) : random_(seed) {}

  std::size_t below(std::size_t limit) { return random_() % limit; }

  void damage(saved_parts& parts) {
    for (std::size_t left = 1 + below(3); left > 0; --left) {
      saved_parts::build& build = parts.builds.front();
      const std::array others{&parts.headers, &parts.kernel_digest, &build.platform, &build.code};
      damage(below(4) == 0 ? *others[below(others.size())] : parts.description);
    }
  }

 private:
  void damage(std::string& bytes) {
    if (bytes.empty()) return;
    const std::size_t at = below(bytes.size());
    const std::size_t length = 1 + below(60);
    switch (below(10)) {
      case 0:
        bytes.erase(at, length);
        break;
      case 1:
        bytes.insert(at, bytes.substr(below(bytes.size()), length));
        break;
      case 2:
        bytes.replace(at, 4, "\xFF\xFF\xFF\xFF");
        break;
      case 3:
        bytes[at] = static_cast<char>(below(256));
        break;
      default:
        change_a_small_number(bytes, at);
    }
  }

  // These are the references, kinds and slots: what makes a well-formed description of something else.
  void change_a_small_number(std::string& bytes, std::size_t from) {
    const std::size_t zeros = bytes.find(std::string(3, '\0'), from + 1);
    if (zeros != std::string::npos) bytes[zeros - 1] = static_cast<char>(below(12));
  }

  std::mt19937_64 random_;
};

// The samples' descriptions as CUDA plans of this release, whose code nothing reads until they run.
std::vector<saved_parts> corpus() {
  const saved_parts ours(save(build_gather({})));
  const std::string five_empty_strings_and_numbers(5 * 8 + 5 * 4, '\0');
  std::vector<saved_parts> plans;
  // In order, so that a seed means the same on every file system.
  const std::set<std::filesystem::path> samples(std::filesystem::directory_iterator(LANEFOLD_TEST_SAMPLES),
                                                {});
  for (const std::filesystem::path& sample : samples) {
    saved_parts& parts = plans.emplace_back(read_bytes(sample));
    parts.description.front() = LF_BACKEND_CUDA;
    parts.kernel_digest = ours.kernel_digest;
    parts.builds = {{.platform = "sm_90", .code = five_empty_strings_and_numbers}};
  }
  return plans;
}

lf_status try_to_load(const std::string& saved) {
  // Of exactly the right size, so that ASan sees a read past its end.
  const std::vector<char> bytes(saved.begin(), saved.end());
  const lf_load_desc desc{.size = sizeof desc, .flags = 0, .arch = "sm_90", .error = nullptr};
  lf_plan* loaded = nullptr;
  const lf_status status = lf_plan_load(bytes.data(), bytes.size(), &desc, &loaded);
  const owned_plan plan(loaded, lf_plan_destroy);
  EXPECT_EQ(plan != nullptr, status == LF_OK);
  EXPECT_NE(status, LF_INTERNAL) << lf_last_error();
  if (plan) save(plan);
  return status;
}

TEST(LoaderFuzz, AnyStatusButNeverACrash) {
  const std::vector<saved_parts> plans = corpus();
  const scoped_variable no_nvrtc("LANEFOLD_NVRTC", "/nonexistent/libnvrtc.so");
  const scoped_variable no_host_compiler("LANEFOLD_CXX", "/nonexistent/c++");
  for (const saved_parts& whole : plans) ASSERT_EQ(try_to_load(whole.sealed()), LF_OK) << lf_last_error();

  std::map<lf_status, int> outcomes;
  for (const unsigned seed : seeds(40)) {
    SCOPED_TRACE("LANEFOLD_TEST_SEED=" + std::to_string(seed));
    vandal chance(seed);
    for (int round = 0; round < 200; ++round) {
      saved_parts parts = plans[chance.below(plans.size())];
      chance.damage(parts);
      ++outcomes[try_to_load(parts.sealed())];
    }
  }
  // Damage reached each stage: the reader, the choice of code, and a whole plan.
  EXPECT_GT(outcomes[LF_INVALID], 0);
  EXPECT_GT(outcomes[LF_INCOMPATIBLE], 0);
  EXPECT_GT(outcomes[LF_OK], 0);
}

}  // namespace
}  // namespace lanefold::test
