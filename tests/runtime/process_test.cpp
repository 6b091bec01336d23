// What builds leave in a process, and in its children.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <future>
#include <optional>
#include <string>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "c_api/support/checks.hpp"
#include "c_api/support/scoped_variable.hpp"

namespace lanefold::test {
namespace {

namespace fs = std::filesystem;

class Process : public testing::Test {
 protected:
  Process() { fs::create_directory(folder); }
  ~Process() override { fs::remove_all(folder); }

  [[nodiscard]] jit::plan adding(int amount, const jit::target& where = {jit::backend::host}) const {
    const std::string entry = "[](int x) { return x + " + std::to_string(amount) + "; }";
    return jit::build_transform(where, items, items, jit::make_op<int>(entry));
  }

  [[nodiscard]] int result_of(const jit::plan& plan) const {
    std::vector values{1};
    plan.compute(1, {items.bind(values)});
    return values[0];
  }

  [[nodiscard]] fs::path script(const char* name, const std::string& commands) const {
    fs::path path = folder / name;
    std::ofstream(path) << "#!/bin/sh\n" << commands << "\n";
    fs::permissions(path, fs::perms::owner_all);
    return path;
  }

  const fs::path folder = fs::temp_directory_path() / ("lanefold-process-test-" + std::to_string(getpid()));
  const jit::buffer<int> items;
};

int mappings_of_plans() {
  std::ifstream maps("/proc/self/maps");
  int count = 0;
  for (std::string line; std::getline(maps, line);)
    count += line.find("/plan.so") != std::string::npos ? 1 : 0;
  return count;
}

// A child that hangs is ended by its alarm.
template <class Check>
bool holds_in_a_child(const Check& check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(check() ? 0 : 1);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

TEST_F(Process, UnloadsCodeWithItsLastPlanAndDoesNotCompileItAgain) {
  for (const jit::backend backend : {jit::backend::host, jit::backend::simulator}) {
    std::optional<jit::plan> first = adding(1, {backend});
    const int mappings = mappings_of_plans();
    const std::uint64_t compiles = jit::compile_count();
    std::optional<jit::plan> second = adding(1, {backend});
    EXPECT_GT(mappings, 0);
    EXPECT_EQ(mappings_of_plans(), mappings);

    const std::vector<std::byte> saved = first->save();
    first.reset();
    EXPECT_EQ(result_of(*second), 2);
    second.reset();
    EXPECT_EQ(mappings_of_plans(), 0);

    EXPECT_EQ(result_of(adding(1, {backend})), 2);
    EXPECT_EQ(result_of(jit::plan::load(saved, {items})), 2);
    EXPECT_EQ(jit::compile_count(), compiles);
    EXPECT_EQ(mappings_of_plans(), 0);
  }
}

TEST_F(Process, ForksWhileTheHostCompilerRuns) {
  // The parent's compile goes on only once the child has built the same program.
  const std::string started = folder / "started";
  const std::string released = folder / "released";
  const fs::path slow = script("slow", "if mkdir " + started + "; then until [ -e " + released +
                                           " ]; do sleep 0.05; done; fi 2>/dev/null\nexec c++ \"$@\"");
  const scoped_variable compiler("LANEFOLD_CXX", slow.c_str());
  std::future<int> in_parent = std::async(std::launch::async, [&] { return result_of(adding(2)); });
  while (!fs::exists(started)) std::this_thread::sleep_for(std::chrono::milliseconds(5));

  EXPECT_TRUE(holds_in_a_child([&] { return result_of(adding(2)) == 3; }));
  fs::create_directory(released);
  EXPECT_EQ(in_parent.get(), 3);
}

TEST_F(Process, ForksWhileNvrtcRuns) {
  const jit::target gpu{.arch = "sm_80"};
  try {
    std::ignore = jit::query_tool(jit::tool::nvrtc);
  } catch (const error& failure) {
    GTEST_SKIP() << failure.what();
  }
  std::atomic<int> amount = 0;
  const std::jthread builder([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) std::ignore = adding(++amount, gpu);
  });
  for (int child = 0; child < 3; ++child) {
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    EXPECT_TRUE(holds_in_a_child([&] { return !adding(amount, gpu).ptx().empty(); }));
  }
}

TEST_F(Process, KnowsGccAndClangByAnyName) {
  const auto linking = [&](const std::string& type) {
    const std::string definition = "extern \"C\" " + type + " twice(" + type + " x) { return 2 * x; }";
    const jit::op twice = jit::make_op({.entry = "twice",
                                        .source = "extern \"C\" int twice(int);",
                                        .result = jit::type_of<int>(),
                                        .code = {jit::code_from_source(definition)}});
    return jit::build_transform({jit::backend::host}, items, items, twice);
  };
  for (const auto& [name, real] :
       {std::pair{"clang", "/usr/bin/g++"}, std::pair{"g++", "/usr/bin/clang++"}}) {
    if (!fs::exists(real)) GTEST_SKIP() << "needs " << real;
    const scoped_variable compiler("LANEFOLD_CXX", script(name, std::string(real) + " \"$@\"").c_str());
    EXPECT_EQ(result_of(linking("int")), 2) << real;
    EXPECT_TRUE(throws([&] { std::ignore = linking("float"); }, error_code::link_failed, {"twice"})) << real;
  }
}

}  // namespace
}  // namespace lanefold::test
