// What a later process reuses, and what it must not.
#include <regex>

#include "storage/support/saved_parts.hpp"
#include "storage/support/storage_test.hpp"

namespace lanefold::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class CacheKey : public StorageTest {
 protected:
  // A compiler that notes each run of it, whatever that is for.
  fs::path wrap_compiler(const std::string& extra_option) const {
    const char* chosen = std::getenv("LANEFOLD_CXX");
    const std::string real = chosen != nullptr && chosen != wrapper ? chosen : "c++";
    write_bytes(wrapper,
                "#!/bin/sh\necho run >> \"$0.runs\"\nexec " + real + " " + extra_option + " \"$@\"\n");
    fs::permissions(wrapper, fs::perms::owner_all);
    return wrapper;
  }

  const fs::path wrapper = folder / "compiler";
  const fs::path headers = folder / "headers";
  const words adding_amount{"prelude=#include <outer.hpp>", "entry=[](int x) { return x + amount; }"};
};

TEST_F(CacheKey, ASecondProcessCompilesNothingWhateverItsData) {
  for (const std::string target : {"target=host", "target=simulator"}) {
    EXPECT_THAT(probe({target}), compiled_and_gave("result=6,5"));
    EXPECT_THAT(probe({target, "values=7"}), reused_and_gave("result=8,7"));
  }
}

TEST_F(CacheKey, OpsOfOneNameKeepTheirOwnResults) {
  const words ten{"entry=add", "source=int add(int x) { return x + 10; }"};
  const words twenty{"entry=add", "source=int add(int x) { return x + 20; }"};
  EXPECT_THAT(probe(ten), compiled_and_gave("result=16,15"));
  EXPECT_THAT(probe(twenty), compiled_and_gave("result=26,25"));
  EXPECT_THAT(probe(ten), reused_and_gave("result=16,15"));
  EXPECT_THAT(probe(twenty), reused_and_gave("result=26,25"));
}

TEST_F(CacheKey, CoversLayouts) {
  const std::string entry = "entry=[](int) { return __builtin_offsetof(mixed, real); }";
  EXPECT_THAT(probe({entry}), compiled_and_gave("result=0,0"));
  EXPECT_THAT(probe({entry, "real_comes_first=no"}), compiled_and_gave("result=4,4"));
}

TEST_F(CacheKey, CoversOptions) {
  const std::string entry = "entry=[](int x) { return FACTOR * x; }";
  EXPECT_THAT(probe({entry, "option=-DFACTOR=2"}), compiled_and_gave("result=12,10"));
  EXPECT_THAT(probe({entry, "option=-DFACTOR=3"}), compiled_and_gave("result=18,15"));
}

TEST_F(CacheKey, CoversTheContentsOfHeadersButNotTheirTimes) {
  words arguments = adding_amount;
  arguments.push_back("option=-I" + headers.string());
  const fs::path inner = headers / "detail" / "inner.hpp";
  write_bytes(headers / "outer.hpp", "\xEF\xBB\xBF/* Why not? */ # \\\n include \"detail/inner.hpp\"\r\n");
  write_bytes(inner, "constexpr int amount = 1;");
  EXPECT_THAT(probe(arguments), compiled_and_gave("result=7,6"));

  const fs::file_time_type first_written = fs::last_write_time(inner);
  write_bytes(inner, "constexpr int amount = 2;");
  fs::last_write_time(inner, first_written);
  EXPECT_THAT(probe(arguments), compiled_and_gave("result=8,7"));

  write_bytes(inner, "constexpr int amount = 1;");
  EXPECT_THAT(probe(arguments), reused_and_gave("result=7,6"));
}

TEST_F(CacheKey, CoversHeadersFoundThroughTheEnvironment) {
  for (const char* variable : {"LANEFOLD_INCLUDE_PATH", "CPATH"}) {
    const scoped_variable path(variable, (headers / variable).c_str());
    write_bytes(headers / variable / "outer.hpp", "constexpr int amount = 1;");
    EXPECT_THAT(probe(adding_amount), compiled_and_gave("result=7,6")) << variable;
    write_bytes(headers / variable / "outer.hpp", "constexpr int amount = 2;");
    EXPECT_THAT(probe(adding_amount), compiled_and_gave("result=8,7")) << variable;
  }
}

TEST_F(CacheKey, NoticesAHeaderThatAppears) {
  const words arguments{
      "prelude=#if __has_include(<late.hpp>)\n#define FOUND 1\n#else\n#define FOUND 0\n#endif",
      "entry=[](int) { return FOUND; }", "option=-I" + headers.string()};
  EXPECT_THAT(probe(arguments), compiled_and_gave("result=0,0"));
  write_bytes(headers / "late.hpp", "");
  EXPECT_THAT(probe(arguments), compiled_and_gave("result=1,1"));
}

TEST_F(CacheKey, KeepsNothingWhoseHeaderAMacroNames) {
  write_bytes(headers / "outer.hpp", "");
  EXPECT_THAT(probe({"prelude=#define NAME <outer.hpp>\n#include NAME", "option=-I" + headers.string()}),
              compiled_and_gave("result=6,5"));
  EXPECT_THAT(cache_files(), testing::IsEmpty());
}

TEST_F(CacheKey, KeepsNothingIfAHeaderChangesDuringTheCompile) {
  const fs::path header = headers / "outer.hpp";
  write_bytes(header, "constexpr int amount = 1;");
  const scoped_variable path("LANEFOLD_INCLUDE_PATH", headers.c_str());
  const std::string edit = "$(echo 'constexpr int amount = 2;' > '" + header.string() + "')";
  const scoped_variable compiler("LANEFOLD_CXX", wrap_compiler(edit).c_str());
  EXPECT_THAT(probe(adding_amount), compiled_and_gave("result=8,7"));
  EXPECT_THAT(cache_files(), testing::IsEmpty());
}

TEST_F(CacheKey, CoversLinkedCodeAndItsHeaders) {
  const fs::path linked = folder / "linked.cpp";
  const words arguments{"entry=linked", "source=extern \"C\" int linked(int x);",
                        "linked_file=" + linked.string(), "option=-I" + headers.string()};
  const auto define = [&](const std::string& body, const std::string& amount) {
    write_bytes(linked, "#include <outer.hpp>\nextern \"C\" int linked(int x) { return " + body + "; }");
    write_bytes(headers / "outer.hpp", "constexpr int amount = " + amount + ";");
  };
  define("x + amount", "1");
  EXPECT_THAT(probe(arguments), compiled_and_gave("result=7,6"));
  EXPECT_THAT(probe(arguments), reused_and_gave("result=7,6"));
  define("x - amount", "1");
  EXPECT_THAT(probe(arguments), compiled_and_gave("result=5,4"));
  define("x - amount", "2");
  EXPECT_THAT(probe(arguments), compiled_and_gave("result=4,3"));
}

TEST_F(CacheKey, CoversTheHostCompilerWithoutRunningIt) {
  const words arguments{"entry=[](int) { return RELEASE; }"};
  const scoped_variable compiler("LANEFOLD_CXX", wrap_compiler("-DRELEASE=9").c_str());
  EXPECT_THAT(probe(arguments), compiled_and_gave("result=9,9"));
  EXPECT_TRUE(fs::remove(wrapper.string() + ".runs"));
  EXPECT_THAT(probe(arguments), reused_and_gave("result=9,9"));
  EXPECT_FALSE(fs::exists(wrapper.string() + ".runs"));

  wrap_compiler("-DRELEASE=10");
  EXPECT_THAT(probe(arguments), compiled_and_gave("result=10,10"));
}

// A saved plan tells how the library spells these two, so an entry can be made to look like another
// machine's.
TEST_F(CacheKey, CoversTheCpuAndOurKernels) {
  EXPECT_THAT(probe({"save=" + (folder / "plan").string()}), compiled_and_gave("result=6,5"));
  const saved_parts saved(read_bytes(folder / "plan"));
  const fs::path entry = cache_files().at(0);
  // The key has a digest of how we compile, and then one for each of our headers that the program includes.
  const std::string whole = read_bytes(entry);
  const std::regex digest("[0-9a-f]{64}");
  const std::vector<std::string> digests(std::sregex_token_iterator(whole.begin(), whole.end(), digest), {});
  ASSERT_GT(digests.size(), 2);
  EXPECT_THAT(digests, testing::Not(testing::Contains(saved.kernel_digest))) << "it covers schedules too";
  for (const std::string& ours : {saved.builds.at(0).platform, digests.front(), digests.back()}) {
    std::string bytes = read_bytes(entry);
    bytes.at(bytes.find(ours)) ^= 1;
    write_bytes(entry, bytes);
    EXPECT_THAT(probe(), compiled_and_gave("result=6,5"));
  }
}

class CudaCacheKey : public NvrtcStorageTest {};

TEST_F(CudaCacheKey, ASecondProcessDoesNotEvenLoadNvrtc) {
  EXPECT_THAT(probe({"target=sm_80"}), HasSubstr("compiles=1 nvrtc=loaded .target sm_80"));
  EXPECT_THAT(probe({"target=sm_90"}), HasSubstr("compiles=1 nvrtc=loaded .target sm_90"));
  EXPECT_THAT(probe({"target=sm_80"}), reused_and_gave(".target sm_80"));
  EXPECT_THAT(probe({"target=sm_90"}), reused_and_gave(".target sm_90"));
}

TEST_F(CudaCacheKey, ServesLinkedCodeAndTheToolkitsHeaders) {
  const fs::path linked = folder / "linked.cu";
  write_bytes(linked, "extern \"C\" __device__ int twice(int x) { return 2 * x; }");
  const words arguments{"target=sm_90", "entry=twice", "linked_file=" + linked.string(),
                        "source=#include <cuda/std/limits>\nextern \"C\" __device__ int twice(int x);"};
  EXPECT_THAT(probe(arguments), compiled_and_gave(".target sm_90"));
  EXPECT_THAT(probe(arguments), reused_and_gave(".target sm_90"));
}

TEST_F(CudaCacheKey, DoesNotTakeAnotherLibraryForTheNvrtcThatItKnows) {
  EXPECT_THAT(probe({"target=sm_90"}), compiled_and_gave(".target sm_90"));
  const scoped_variable other("LANEFOLD_NVRTC", "libm.so.6");
  EXPECT_THAT(probe({"target=sm_90"}), HasSubstr("is not NVRTC"));
}

TEST_F(CacheKey, CoversAHeaderThatALongOptionForces) {
  const fs::path forced = headers / "forced.hpp";
  const words arguments{"entry=[](int) { return FORCED; }", "option=--include=" + forced.string()};
  write_bytes(forced, "#define FORCED 1");
  EXPECT_THAT(probe(arguments), compiled_and_gave("result=1,1"));
  write_bytes(forced, "#define FORCED 2");
  EXPECT_THAT(probe(arguments), compiled_and_gave("result=2,2"));
}

TEST_F(CacheKey, AFileOfOptionsIsReadAgainWithinAProcess) {
  for (const int value : {1, 2}) {
    write_bytes(folder / "options", "-DVALUE=" + std::to_string(value));
    const owned_plan plan =
        build_gather({.entry = "[](int) { return VALUE; }", .option = "@" + (folder / "options").string()});
    EXPECT_EQ(run_gather(plan).front(), value);
  }
}

TEST_F(CacheKey, SurvivesLinksThatLoopAndProseThatLooksLikeAnInclude) {
  write_bytes(headers / "outer.hpp",
              "#pragma once\n/* To use it,\n#include this file */\n#include \"x/outer.hpp\"\n"
              "#include \"y/outer.hpp\"\nconstexpr int amount = 1;");
  fs::create_directory_symlink(".", headers / "x");
  fs::create_directory_symlink(".", headers / "y");
  const scoped_variable path("LANEFOLD_INCLUDE_PATH", headers.c_str());
  EXPECT_THAT(probe(adding_amount), compiled_and_gave("result=7,6"));
  EXPECT_THAT(probe(adding_amount), reused_and_gave("result=7,6"));
}

}  // namespace
}  // namespace lanefold::test
