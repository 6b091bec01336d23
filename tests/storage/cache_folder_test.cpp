// The cache's folder: its settings, its upkeep, and all that can go wrong with it.
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>

#include "storage/support/storage_test.hpp"

namespace lanefold::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

const auto compiled = compiled_and_gave("result=6,5");
const auto reused = reused_and_gave("result=6,5");

lf_cache_info query() {
  auto info = sized<lf_cache_info>();
  jit::check(lf_cache_query(&info));
  return info;
}

class CacheFolder : public StorageTest {
 protected:
  fs::path make_entry() {
    EXPECT_THAT(probe(), compiled);
    return cache_files().at(0);
  }
};

TEST_F(CacheFolder, IsOnByDefaultInTheUsersCacheFolderAndPrivate) {
  const scoped_variable unplaced("LANEFOLD_CACHE_DIR", "");
  const scoped_variable home("HOME", folder.c_str());
  {
    const scoped_variable caches("XDG_CACHE_HOME", "/caches");
    EXPECT_STREQ(query().folder, "/caches/lanefold");
  }
  const scoped_variable caches("XDG_CACHE_HOME", "a/relative/path");
  const mode_t usual_mask = umask(0);
  EXPECT_THAT(probe(), compiled);
  umask(usual_mask);

  const fs::path made = folder / ".cache" / "lanefold";
  ASSERT_EQ(fs::status(made).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::directory_iterator(made)->status().permissions(),
            fs::perms::owner_read | fs::perms::owner_write);

  const scoped_variable homeless("HOME", "");
  EXPECT_EQ(query().flags, LF_CACHE_DISABLED);
}

TEST_F(CacheFolder, IsNeitherReadNorWrittenWhenOff) {
  make_entry();
  const scoped_variable off("LANEFOLD_CACHE", "0");
  EXPECT_THAT(probe(), compiled);
  EXPECT_THAT(probe({"option=-DANOTHER"}), compiled);
  EXPECT_THAT(cache_files(), SizeIs(1));
}

TEST_F(CacheFolder, SettingsOverrideTheEnvironment) {
  const scoped_variable limit("LANEFOLD_CACHE_BYTES", "12345");
  const fs::path chosen = folder / "chosen";
  lf_cache_desc settings{.size = sizeof settings, .flags = 0, .folder = chosen.c_str(), .max_bytes = 1 << 24};
  ASSERT_EQ(lf_cache_configure(&settings), LF_OK);
  build_gather({.option = "-DKEPT"});
  EXPECT_EQ(query().folder, chosen);
  EXPECT_EQ(query().max_bytes, 1 << 24);
  EXPECT_EQ(query().bytes, fs::directory_iterator(chosen)->file_size());

  settings.flags = LF_CACHE_DISABLED;
  ASSERT_EQ(lf_cache_configure(&settings), LF_OK);
  build_gather({.option = "-DNOT_KEPT"});
  EXPECT_EQ(query().flags, LF_CACHE_DISABLED);
  EXPECT_EQ(query().entry_count, 1);

  ASSERT_EQ(lf_cache_configure(nullptr), LF_OK);
  EXPECT_EQ(query().folder, cache);
  EXPECT_EQ(query().max_bytes, 12345);
  EXPECT_EQ(query().entry_count, 0);
}

TEST_F(CacheFolder, RefusesBadSettings) {
  lf_cache_desc settings{.size = sizeof settings, .flags = 64, .folder = nullptr, .max_bytes = 0};
  EXPECT_TRUE(is_refusal(lf_cache_configure(&settings), LF_UNSUPPORTED, {"flags"}));
  settings = {.size = sizeof settings, .flags = 0, .folder = "", .max_bytes = 0};
  EXPECT_TRUE(is_refusal(lf_cache_configure(&settings), LF_INVALID, {"folder"}));
  EXPECT_TRUE(is_refusal(lf_cache_query(nullptr), LF_INVALID, {"null"}));

  const scoped_variable limit("LANEFOLD_CACHE_BYTES", "5G");
  EXPECT_EQ(query().max_bytes, 1 << 30);
}

TEST_F(CacheFolder, ClearingRemovesEntriesAndNothingElse) {
  EXPECT_EQ(lf_cache_clear(), LF_OK) << "before there is a folder";
  make_entry();
  write_bytes(cache / "0123456789abcdef.txt", "the user's");
  EXPECT_EQ(query().entry_count, 1);
  EXPECT_EQ(lf_cache_clear(), LF_OK);
  EXPECT_THAT(cache_files(), ElementsAre(cache / "0123456789abcdef.txt"));
}

TEST_F(CacheFolder, EvictsWhatWasUsedLongestAgo) {
  EXPECT_THAT(probe({"option=-DPLAN_A"}), compiled);
  const std::uint64_t room_for_two = query().bytes * 5 / 2;
  const scoped_variable limit("LANEFOLD_CACHE_BYTES", std::to_string(room_for_two).c_str());
  EXPECT_THAT(probe({"option=-DPLAN_B"}), compiled);
  EXPECT_THAT(probe({"option=-DPLAN_A"}), reused);
  EXPECT_THAT(probe({"option=-DPLAN_C"}), compiled);

  EXPECT_EQ(query().entry_count, 2);
  EXPECT_THAT(probe({"option=-DPLAN_A"}), reused);
  EXPECT_THAT(probe({"option=-DPLAN_C"}), reused);

  const scoped_variable no_room("LANEFOLD_CACHE_BYTES", "100");
  EXPECT_THAT(probe({"option=-DPLAN_B"}), compiled);
  EXPECT_EQ(query().entry_count, 2) << "an entry that can never fit pushes nothing out";
}

TEST_F(CacheFolder, ADamagedEntryIsCompiledAgainAndReplaced) {
  const fs::path entry = make_entry();
  const std::string whole = read_bytes(entry);
  std::string flipped = whole;
  flipped[whole.size() - 100] ^= 1;
  for (const std::string& damaged : {flipped, whole.substr(0, whole.size() / 2), std::string()}) {
    write_bytes(entry, damaged);
    EXPECT_THAT(probe(), compiled) << damaged.size() << " bytes";
    EXPECT_THAT(probe(), reused);
  }
  fs::remove(entry);
  ASSERT_EQ(mkfifo(entry.c_str(), 0600), 0);
  EXPECT_THAT(probe(), compiled) << "a pipe in its place";
}

TEST_F(CacheFolder, AnEntryUnderAnothersNameIsNotServed) {
  const fs::path entry = make_entry();
  fs::remove(entry);
  EXPECT_THAT(probe({"entry=[](int x) { return -x; }"}), compiled_and_gave("result=-6,-5"));
  fs::rename(cache_files().at(0), entry);
  EXPECT_THAT(probe(), compiled);
}

TEST_F(CacheFolder, RefusesAFolderThatOthersCanWrite) {
  make_entry();
  for (const fs::perms opening : {fs::perms::group_write, fs::perms::others_write}) {
    fs::permissions(cache, fs::perms::owner_all | opening);
    EXPECT_TRUE(throws(query, error_code::unavailable, {cache.native(), "other users"}));
  }
  EXPECT_THAT(probe(), compiled);
  EXPECT_THAT(probe({"option=-DANOTHER"}), compiled);
  EXPECT_THAT(cache_files(), SizeIs(1));
}

TEST_F(CacheFolder, RefusesAFolderOfAnotherUser) {
  fs::create_directory(cache);
  fs::permissions(cache, fs::perms::owner_all);
  if (chown(cache.c_str(), geteuid() + 1, getegid()) != 0) GTEST_SKIP() << "only root can give a folder away";
  EXPECT_TRUE(throws(query, error_code::unavailable, {"other users"}));
}

TEST_F(CacheFolder, IgnoresAnEntryThatOthersCanWrite) {
  fs::permissions(make_entry(), fs::perms::others_write, fs::perm_options::add);
  EXPECT_THAT(probe(), compiled);
  EXPECT_THAT(probe(), reused);
}

TEST_F(CacheFolder, AFileInItsPlaceCostsACompile) {
  write_bytes(cache, "not a folder");
  EXPECT_THAT(probe(), compiled);
  EXPECT_TRUE(throws(query, error_code::unavailable, {cache.native()}));
}

TEST_F(CacheFolder, AReadOnlyOneStillServes) {
  make_entry();
  fs::permissions(cache, fs::perms::owner_read | fs::perms::owner_exec);
  EXPECT_THAT(probe({"fault=read_only"}), reused);
  EXPECT_THAT(probe({"fault=read_only", "option=-DANOTHER"}), compiled);
  EXPECT_THAT(cache_files(), SizeIs(1));
}

TEST_F(CacheFolder, AFullDiskLeavesNothingBehind) {
  EXPECT_THAT(probe({"fault=full"}), compiled);
  EXPECT_THAT(cache_files(), IsEmpty());
}

TEST_F(CacheFolder, AKilledWriterLeavesNoEntryAndIsTidiedUpLater) {
  EXPECT_THAT(probe({"fault=killed"}), HasSubstr("killed"));
  ASSERT_THAT(cache_files(), SizeIs(1));
  EXPECT_EQ(query().entry_count, 0);

  const fs::path draft = cache_files().front();
  fs::last_write_time(draft, fs::last_write_time(draft) - std::chrono::hours(1));
  EXPECT_THAT(probe(), compiled);
  EXPECT_THAT(probe(), reused);
  EXPECT_FALSE(fs::exists(draft));
}

TEST_F(CacheFolder, EightProcessesAtOnceLeaveOneGoodEntry) {
  std::vector<running_probe> probes(8);
  for (running_probe& each : probes) each = start_probe({});
  for (const running_probe& each : probes) EXPECT_THAT(finish(each), HasSubstr("result=6,5 "));
  EXPECT_THAT(cache_files(), SizeIs(1));
  EXPECT_THAT(probe(), reused);
}

class CudaCacheFolder : public NvrtcStorageTest {};

// Only NVRTC can work under such a limit: the host compiler needs files of its own.
TEST_F(CudaCacheFolder, ALimitOnFileSizeDoesNotEndTheProcess) {
  EXPECT_THAT(probe({"target=sm_90", "fault=size_limit"}), compiled_and_gave(".target sm_90"));
}

}  // namespace
}  // namespace lanefold::test
