#include "storage/support/storage_test.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <stdexcept>

namespace lanefold::test {
namespace {

namespace fs = std::filesystem;

fs::path make_folder() {
  std::string pattern = testing::TempDir() + "lanefold storage XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  return pattern;
}

}  // namespace

StorageTest::StorageTest() : folder(make_folder()) {}

StorageTest::~StorageTest() {
  lf_cache_configure(nullptr);
  std::error_code ignored;
  fs::permissions(cache, fs::perms::owner_all, ignored);
  fs::remove_all(folder, ignored);
}

StorageTest::running_probe StorageTest::start_probe(words arguments) {
  arguments.insert(arguments.begin(), LANEFOLD_TEST_PROBE);
  std::vector<char*> pointers;
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);

  running_probe running{.id = 0, .output = folder / ("report " + std::to_string(++probe_count_))};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, running.output.c_str(), O_WRONLY | O_CREAT, 0600);
  const int problem = posix_spawn(&running.id, pointers.front(), &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (problem != 0) throw std::runtime_error("cannot start " + arguments.front());
  return running;
}

std::string StorageTest::finish(const running_probe& running) {
  int status = 0;
  waitpid(running.id, &status, 0);
  return read_bytes(running.output) + (WIFSIGNALED(status) ? "killed" : "");
}

std::vector<fs::path> StorageTest::cache_files() const {
  std::error_code if_missing;
  return {fs::directory_iterator(cache, if_missing), fs::directory_iterator()};
}

void NvrtcStorageTest::SetUp() {
  // No NVRTC knows this architecture, so the answer costs no compile.
  const scoped_variable off("LANEFOLD_CACHE", "0");
  const std::string report = probe({"target=sm_1"});
  if (report.starts_with("status=" + std::to_string(LF_UNAVAILABLE))) GTEST_SKIP() << report;
}

}  // namespace lanefold::test
