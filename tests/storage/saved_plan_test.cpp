// Saving and loading: in this release and across releases, with a compiler and without.
#include <algorithm>

#include "storage/support/algorithm_samples.hpp"
#include "storage/support/saved_parts.hpp"
#include "storage/support/storage_test.hpp"
#include "storage/support/version_1_samples.hpp"

namespace lanefold::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// Code from another release is garbage here, so no test can pass by running it.
std::string as_from_another_release(const std::string& saved) {
  saved_parts parts(saved);
  parts.kernel_digest.front() ^= 1;
  for (saved_parts::build& build : parts.builds) build.code = "garbage";
  return parts.sealed();
}

std::function<void()> loading(const std::string& saved, const char* arch = nullptr) {
  return [=] { load(saved, arch); };
}

owned_plan load_with_no_compiler(const std::string& saved) {
  const scoped_variable hidden("LANEFOLD_CXX", "/nonexistent/c++");
  return load(saved);
}

std::string sample(const std::string& name) { return read_bytes(fs::path(LANEFOLD_TEST_SAMPLES) / name); }

std::string as_text(const std::vector<std::byte>& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

class SavedPlan : public StorageTest {
 protected:
  // This process would find the binary in its memory, and compile nothing.
  std::string load_elsewhere(const std::string& saved) {
    write_bytes(file, saved);
    return probe({"load=" + file.string()});
  }

  const scoped_variable no_disk_cache{"LANEFOLD_CACHE", "0"};
  const fs::path file = folder / "plan";
  const fs::path headers = folder / "headers";
};

TEST_F(SavedPlan, RunsInAProcessWithNoCompiler) {
  for (const std::string target : {"host", "simulator"}) {
    const std::string saved = save(build_gather({.target = target}));
    const scoped_variable hidden("LANEFOLD_CXX", "/nonexistent/c++");
    EXPECT_THAT(load_elsewhere(saved), reused_and_gave("result=6,5")) << target;
  }
}

TEST_F(SavedPlan, KeepsEveryPartOfADescription) {
  const auto round_trip = [](const owned_plan& original, void (*check)(const owned_plan&)) {
    const std::string saved = save(original);
    const owned_plan loaded = load_with_no_compiler(saved);
    check(loaded);
    EXPECT_EQ(inspect(loaded, LF_INSPECT_SOURCE), inspect(original, LF_INSPECT_SOURCE));
    EXPECT_TRUE(save(loaded) == saved) << "saving a loaded plan changes it";
  };
  round_trip(build_scan_sample("host", headers), check_scan_sample);
  round_trip(build_reduce_sample("simulator"), check_reduce_sample);
  round_trip(build_kernel_sample("simulator"), check_kernel_sample);
}

TEST_F(SavedPlan, KeepsCountingAllocations) {
  const owned_plan plan = load(save(build_gather({.target_flags = LF_TARGET_COUNT_ALLOCATIONS})));
  auto counts = sized<lf_heap_counts>();
  EXPECT_EQ(lf_plan_heap_counts(plan.get(), nullptr, &counts), LF_OK) << lf_last_error();
}

TEST_F(SavedPlan, TheSamplesOfVersion1StillOpen) {
  check_scan_sample(load(sample("version-1-scan.lfplan")));
  check_reduce_sample(load(sample("version-1-reduce.lfplan")));
  check_kernel_sample(load(sample("version-1-kernel.lfplan")));
  EXPECT_THAT(run_gather(load(sample("version-1-transform.lfplan"))), ElementsAre(6, 5));
}

TEST_F(SavedPlan, TheSamplesOfLaterVersionsStillOpen) {
  for (const sample_plan& each : algorithm_samples()) {
    for (int version = each.first_version; version <= 3; ++version) {
      const std::string name = "version-" + std::to_string(version) + "-" + each.name + ".lfplan";
      SCOPED_TRACE(name);
      EXPECT_EQ(saved_parts(sample(name)).version, version);
      const owned_plan loaded = load(sample(name));
      each.check(loaded);
      each.check(load_with_no_compiler(save(loaded)));
      EXPECT_EQ(inspect(loaded, LF_INSPECT_SOURCE), each.build().source());
    }
  }
}

TEST_F(SavedPlan, AnUnknownAlgorithmOrMemberNeedsALaterRelease) {
  for (const std::string name : {"radix_sort", "descending"}) {
    saved_parts parts(sample("version-3-radix-sort.lfplan"));
    parts.description[parts.description.find(name)] = 'X';
    EXPECT_TRUE(throws(loading(parts.sealed()), error_code::unsupported, {"later release", name.substr(1)}));
  }
}

TEST_F(SavedPlan, KeepsEveryPartOfEveryAlgorithm) {
  for (const sample_plan& each : algorithm_samples()) {
    SCOPED_TRACE(each.name);
    const jit::plan original = each.build();
    const std::string saved = as_text(original.save());
    const owned_plan loaded = load_with_no_compiler(saved);
    each.check(loaded);
    EXPECT_EQ(inspect(loaded, LF_INSPECT_SOURCE), original.source());
    EXPECT_TRUE(save(loaded) == saved) << "saving a loaded plan changes it";
  }
}

TEST_F(SavedPlan, KeepsItsModeWhateverTheEnvironmentSays) {
  const std::string unchecked = save(build_gather({}));
  const std::string checked = save(build_gather({.target_flags = LF_TARGET_CHECKED}));
  {
    const scoped_variable off("LANEFOLD_CHECK", "0");
    EXPECT_TRUE(throws([&] { run_gather(load(checked), {5}); }, error_code::invalid, {"item 0", "index 1"}));
  }
  const scoped_variable on("LANEFOLD_CHECK", "1");
  EXPECT_TRUE(save(load(unchecked)) == unchecked);
}

TEST_F(SavedPlan, BindsSizesThroughTheSlotsThatItIsLoadedWith) {
  const jit::buffer<int> in, out;
  const jit::size length;
  const jit::plan built =
      jit::build_segmented_reduce({jit::backend::simulator}, in, jit::fixed_segments(length), out);
  const jit::plan loaded = jit::plan::load(built.save(), {in, length, out});
  std::vector<int> items{1, 2, 3}, sums(2);
  loaded.compute(3, {in.bind(items), length.bind(2), out.bind(sums)});
  EXPECT_THAT(sums, ElementsAre(3, 3));
  EXPECT_EQ(loaded.scratch_bytes(1 << 20, {length.bind(2)}), built.scratch_bytes(1 << 20, {length.bind(2)}));
}

TEST_F(SavedPlan, OpensWithAnOpThatANewBuildRefuses) {
  const jit::buffer<int> in, out;
  const jit::target host{jit::backend::host};
  saved_parts sum(as_text(jit::build_reduce(host, in, out, jit::plus{}).save()));
  const saved_parts product(as_text(jit::build_reduce(host, in, out, jit::multiplies{}).save()));
  *std::ranges::mismatch(sum.description, product.description).in1 = LF_MINUS;

  const std::vector<int> items{5, 3}, difference(1);
  compute(load(as_from_another_release(sum.sealed())), 2, {arg_of(items), arg_of(difference)});
  EXPECT_THAT(difference, ElementsAre(2));
}

TEST_F(SavedPlan, IsBuiltAgainForOtherKernelsOrAnotherCpu) {
  const std::string saved = save(build_gather({}));
  saved_parts for_another_cpu(saved);
  for_another_cpu.builds.at(0).platform.back() ^= 1;
  for_another_cpu.builds.at(0).code = "garbage";

  for (const auto& [stale, cause] : {std::pair(as_from_another_release(saved), "other kernels"),
                                     std::pair(for_another_cpu.sealed(), "another CPU")}) {
    EXPECT_THAT(load_elsewhere(stale), compiled_and_gave("result=6,5"));
    const scoped_variable hidden("LANEFOLD_CXX", "/nonexistent/c++");
    EXPECT_TRUE(throws(loading(stale), error_code::incompatible, {cause, "LANEFOLD_CXX"}));
  }
}

TEST_F(SavedPlan, IsBuiltAgainWithItsHeadersAsTheyWereAtTheBuild) {
  const auto write_headers = [&](const std::string& number) {
    write_bytes(headers / "outer.hpp", "#include \"../beside/inner.hpp\"");
    write_bytes(folder / "beside" / "inner.hpp", "constexpr int nested = " + number + ";");
    write_bytes(folder / "absolute.hpp", "constexpr int absolute = " + number + "0;");
  };
  write_headers("1");
  const owned_plan plan = build_gather({
      .entry = "[](int x) { return 100 * x + absolute + nested; }",
      .prelude = "#include <outer.hpp>\n#include \"" + (folder / "absolute.hpp").string() + "\"",
      .option = "-I" + headers.string(),
  });
  write_headers("2");
  EXPECT_THAT(load_elsewhere(as_from_another_release(save(plan))), compiled_and_gave("result=611,511"));
}

TEST_F(SavedPlan, IsBuiltAgainWithAHeaderThatAnOptionForces) {
  write_bytes(headers / "forced.hpp", "#define FORCED 3");
  const std::string saved = save(build_gather({.entry = "[](int x) { return FORCED * x; }",
                                               .option = "-include" + (headers / "forced.hpp").string()}));
  fs::remove_all(headers);
  EXPECT_THAT(load_elsewhere(as_from_another_release(saved)), compiled_and_gave("result=18,15"));
}

TEST_F(SavedPlan, IsBuiltAgainFromTheFolderOfAHeaderThatAMacroNames) {
  write_bytes(headers / "named.hpp", "constexpr int named = 4;");
  const std::string saved = save(build_gather({.entry = "[](int x) { return named * x; }",
                                               .prelude = "#define NAME <named.hpp>\n#include NAME",
                                               .option = "-I" + headers.string()}));
  EXPECT_THAT(load_elsewhere(as_from_another_release(saved)), compiled_and_gave("result=24,20"));
}

TEST_F(SavedPlan, TheDiskCacheKeepsWhatWasBuiltAgain) {
  const scoped_variable on("LANEFOLD_CACHE", "");
  const std::string old = sample("version-1-transform.lfplan");
  EXPECT_THAT(load_elsewhere(old), compiled_and_gave("result=6,5"));
  EXPECT_THAT(load_elsewhere(old), reused_and_gave("result=6,5"));
}

TEST_F(SavedPlan, EveryCutAndEveryChangedByteIsRefused) {
  constexpr std::size_t bytes_of_mark = 8;
  const std::string whole = sample("version-1-reduce.lfplan");
  ASSERT_GT(whole.size(), bytes_of_mark);
  for (std::size_t at = 0; at < whole.size(); ++at) {
    const char* cause = at < bytes_of_mark ? "not a saved plan" : "saved plan is damaged";
    std::string changed = whole;
    changed[at] ^= 0x10;
    ASSERT_TRUE(throws(loading(changed), error_code::invalid, {cause})) << "changed at " << at;
    ASSERT_TRUE(throws(loading(whole.substr(0, at)), error_code::invalid, {cause})) << "cut at " << at;
  }
  EXPECT_TRUE(throws(loading(whole + '\n'), error_code::invalid, {"saved plan is damaged"}));
}

TEST_F(SavedPlan, ALaterFormatIsRefusedByName) {
  const std::string saved = save(build_gather({}));
  saved_parts parts(saved);
  EXPECT_EQ(parts.version, 3);
  EXPECT_TRUE(parts.sealed() == saved) << "the layout or the checksum is not the documented one";
  parts.version = 4;
  EXPECT_TRUE(throws(loading(parts.sealed()), error_code::unsupported, {"version 4", "later release"}));
}

TEST_F(SavedPlan, AHeaderCannotLeaveTheFolderThatItIsRestoredTo) {
  saved_parts parts(sample("version-1-scan.lfplan"));
  parts.headers.replace(parts.headers.find("/detail/"), 8, "/../../x");
  EXPECT_TRUE(throws(loading(parts.sealed()), error_code::invalid, {"damaged", "path of a header"}));
}

TEST_F(SavedPlan, RefusesCallbacks) {
  const owned_builder builder = make_builder_for("host");
  const std::string source = "int unused;";
  auto code = sized<lf_code_desc>();
  code.kind = LF_CODE_SOURCE;
  code.data = source.data();
  code.bytes = source.size();
  code.tear_down = [](lf_module*, void*) {};
  const lf_code* linked = lf_code_create(builder.get(), &code);

  auto op = sized<lf_op_desc>();
  op.entry = "[](int a, int b) { return a + b; }";
  op.result = lf_type_scalar(builder.get(), LF_I32);
  op.code = &linked;
  op.code_count = 1;
  lf_scan_desc scan = describe_sum(builder.get());
  scan.op = lf_op_create(builder.get(), &op);
  const owned_plan plan = build_scan(builder.get(), scan);
  EXPECT_TRUE(throws([&] { save(plan); }, error_code::unsupported, {"callbacks"}));
}

TEST_F(SavedPlan, RefusesBadCalls) {
  const owned_plan plan = build_gather({});
  const std::string saved = save(plan);
  EXPECT_TRUE(throws([&] { save(plan, {"sm_90"}); }, error_code::invalid, {"only the CUDA back end"}));
  EXPECT_TRUE(throws([&] { save(plan, {nullptr}); }, error_code::invalid, {"architecture is null"}));
  EXPECT_TRUE(throws(loading(saved, "sm_90"), error_code::invalid, {"only the CUDA back end"}));
  EXPECT_TRUE(throws(loading(saved, "hopper"), error_code::invalid, {"hopper"}));

  void* data = nullptr;
  std::size_t bytes = 0;
  lf_plan* loaded = nullptr;
  EXPECT_TRUE(is_refusal(lf_plan_save(nullptr, nullptr, &data, &bytes), LF_INVALID, {"plan is null"}));
  EXPECT_TRUE(is_refusal(lf_plan_save(plan.get(), nullptr, &data, nullptr), LF_INVALID, {"null"}));
  EXPECT_TRUE(is_refusal(lf_plan_load(nullptr, 100, nullptr, &loaded), LF_INVALID, {"null"}));
  EXPECT_TRUE(is_refusal(lf_plan_load(saved.data(), saved.size(), nullptr, nullptr), LF_INVALID, {"null"}));
}

class CudaSavedPlan : public NvrtcStorageTest {
 protected:
  const scoped_variable no_disk_cache{"LANEFOLD_CACHE", "0"};
  const fs::path file = folder / "plan";
};

TEST_F(CudaSavedPlan, AProcessWithNoNvrtcTakesTheCodeThatSuitsBest) {
  write_bytes(file, save(build_gather({.target = "sm_80"}), {"compute_75", "compute_86", "sm_90", "sm_80"}));
  const scoped_variable hidden("LANEFOLD_NVRTC", "/nonexistent/libnvrtc.so");
  const auto load_for = [&](const std::string& arch) {
    return probe({"load=" + file.string(), "target=" + arch});
  };
  EXPECT_THAT(load_for("sm_90"), reused_and_gave(".target sm_90"));
  EXPECT_THAT(load_for("sm_89"), reused_and_gave(".target sm_80"));
  EXPECT_THAT(load_for("sm_120"), reused_and_gave(".target sm_86"));
  EXPECT_THAT(load_for("compute_80"), reused_and_gave(".target sm_75"));
  EXPECT_THAT(load_for("sm_70"), testing::AllOf(HasSubstr("status=" + std::to_string(LF_INCOMPATIBLE)),
                                                HasSubstr("no code for sm_70"), HasSubstr("NVRTC")));
}

TEST_F(CudaSavedPlan, EachArchitectureGetsItsOwnOverloadsWithTheHeadersGone) {
  const owned_plan plan = build_scan_sample("sm_80", folder / "headers");
  fs::remove_all(folder / "headers");
  const std::string saved = save(plan, {"sm_90"});

  const std::uint64_t compiles = lf_compile_count();
  EXPECT_THAT(inspect(load(saved, "sm_80"), LF_INSPECT_SOURCE), Not(HasSubstr("9000")));
  EXPECT_THAT(inspect(load(saved, "sm_90"), LF_INSPECT_SOURCE), HasSubstr("9000"));
  EXPECT_EQ(inspect(load(saved, "sm_80"), LF_INSPECT_LINKED_PTX), inspect(plan, LF_INSPECT_LINKED_PTX));
  EXPECT_EQ(lf_compile_count(), compiles);
}

TEST_F(CudaSavedPlan, KeepsLineInfoAndResources) {
  const owned_plan plan = build_gather({.target = "sm_80", .target_flags = LF_TARGET_LINE_INFO});
  const std::string saved = save(plan);
  EXPECT_THAT(inspect(load(saved, "sm_90"), LF_INSPECT_PTX), HasSubstr(".loc\t"));

  auto built = sized<lf_resources>();
  auto loaded = sized<lf_resources>();
  jit::check(lf_plan_resources(plan.get(), &built));
  jit::check(lf_plan_resources(load(saved, "sm_80").get(), &loaded));
  EXPECT_EQ(loaded.registers, built.registers);
}

TEST_F(CudaSavedPlan, IsBuiltAgainForOtherKernelsOrAnotherArchitecture) {
  const owned_plan plan = build_kernel_sample("sm_80");
  const std::string saved = save(plan);
  EXPECT_EQ(inspect(load(as_from_another_release(saved), "sm_80"), LF_INSPECT_PTX),
            inspect(plan, LF_INSPECT_PTX));
  EXPECT_THAT(inspect(load(saved, "sm_90"), LF_INSPECT_PTX), HasSubstr(".target sm_90"));
  EXPECT_TRUE(throws([&] { save(plan, {"sm_1"}); }, error_code::unsupported, {"sm_1"}));
}

TEST_F(CudaSavedPlan, KeepsTheHeadersOfOverloadsThatItsOwnBuildLeftOut) {
  write_bytes(folder / "headers" / "fast.hpp", "constexpr int fast = 9090;");
  const owned_builder builder = make_builder_for("sm_80", {}, "-I" + (folder / "headers").string());
  auto op = sized<lf_op_desc>();
  op.entry = "[](int a, int b) { return a + b; }";
  op.result = lf_type_scalar(builder.get(), LF_I32);
  const lf_op* generic = lf_op_create(builder.get(), &op);
  op.entry = "[](int a, int b) { return a + b + fast; }";
  op.source = "#include <fast.hpp>";
  lf_scan_desc scan = describe_sum(builder.get());
  scan.op = lf_op_overload(builder.get(), generic, "sm_90", lf_op_create(builder.get(), &op));
  const owned_plan plan = build_scan(builder.get(), scan);

  fs::remove_all(folder / "headers");
  EXPECT_THAT(inspect(load(save(plan), "sm_90"), LF_INSPECT_PTX), HasSubstr("9090"));
}

TEST_F(CudaSavedPlan, IsBuiltAgainForTheVeryArchitectureThatItsSourceNeeds) {
  const owned_plan plan = build_gather(
      {.target = "sm_90a", .entry = R"([](int x) { asm volatile("wgmma.fence.sync.aligned;"); return x; })"});
  EXPECT_THAT(inspect(load(as_from_another_release(save(plan)), "sm_90"), LF_INSPECT_PTX),
              HasSubstr(".target sm_90a"));
}

TEST_F(CudaSavedPlan, AHeaderWithTwoNamesIsStillIncludedOnce) {
  write_bytes(folder / "real" / "once.hpp", "#pragma once\nconstexpr int once = 4321;");
  fs::create_directory_symlink("real", folder / "link");
  const owned_plan plan = build_gather({.target = "sm_80",
                                        .entry = "[](int x) { return x + once; }",
                                        .prelude = "#include <real/once.hpp>\n#include <link/once.hpp>",
                                        .option = "-I" + folder.string()});
  EXPECT_THAT(inspect(load(save(plan, {"sm_90"}), "sm_90"), LF_INSPECT_PTX), HasSubstr("4321"));
}

TEST_F(CudaSavedPlan, HoldsNoneOfTheToolkitsHeaders) {
  const fs::path toolkit = folder / "toolkit";
  write_bytes(toolkit / "include" / "of_the_toolkit.hpp", "constexpr int of_the_toolkit = 1;");
  const scoped_variable home("CUDA_PATH", toolkit.c_str());
  const owned_plan plan = build_gather({.target = "sm_90",
                                        .prelude = "#include <of_the_toolkit.hpp>",
                                        .option = "-I" + (toolkit / "include").string()});
  EXPECT_THAT(saved_parts(save(plan)).headers, Not(HasSubstr("of_the_toolkit")));
}

}  // namespace
}  // namespace lanefold::test
