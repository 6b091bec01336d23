#include "cache/remembered_library.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/stat.h>

#include "cache/digests.hpp"
#include "cache/disk_cache.hpp"
#include "cache/encoding.hpp"
#include "system/fork_guard.hpp"

namespace lanefold::runtime {
namespace {

// Where the loader seeks a bare name: run paths, LD_LIBRARY_PATH and the system's folders.
std::vector<std::filesystem::path> loader_folders() {
  Dl_info ignored{};
  void* this_library = nullptr;
  Dl_serinfo sizes{};
  if (dladdr1(compiler_digest().data(), &ignored, &this_library, RTLD_DL_LINKMAP) == 0 ||
      dlinfo(this_library, RTLD_DI_SERINFOSIZE, &sizes) != 0) {
    return {};
  }
  std::vector<Dl_serinfo> listing(sizes.dls_size / sizeof sizes + 1, sizes);
  if (dlinfo(this_library, RTLD_DI_SERINFO, listing.data()) != 0) return {};

  const Dl_serpath* const paths = listing.front().dls_serpath;
  std::vector<std::filesystem::path> folders(sizes.dls_cnt);
  for (std::size_t i = 0; i < folders.size(); ++i) folders[i] = paths[i].dls_name;
  return folders;
}

// The program may have loaded a copy of its own, which the loader would hand us.
std::filesystem::path file_already_loaded_as(const std::string& name) {
  void* const handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return {};
  const link_map* map = nullptr;
  std::filesystem::path file;
  if (dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0) file = map->l_name;
  dlclose(handle);
  return file;
}

// All that decides which file the loader takes.
std::string key_of_search(const std::vector<std::string>& candidates) {
  const std::vector<std::filesystem::path> folders = loader_folders();
  encoder key;
  key.string(compiler_digest());
  key.string(file_stamp("/etc/ld.so.cache"));
  for (const std::string& name : candidates) {
    key.string(name);
    if (name.find('/') != std::string::npos) {
      key.raw(file_stamp(name));
      continue;
    }
    key.raw(file_stamp(file_already_loaded_as(name)));
    for (const std::filesystem::path& folder : folders) key.raw(file_stamp(folder / name));
  }
  return key.take();
}

std::string encode_facts(const library_facts& facts) {
  encoder out;
  out.string(facts.file.native());
  out.u32(static_cast<std::uint32_t>(facts.version));
  out.count(facts.architectures.size());
  for (const int number : facts.architectures) out.u32(static_cast<std::uint32_t>(number));
  out.string(facts.stamp);
  return out.take();
}

std::optional<library_facts> recall_facts(const std::string& key) {
  const std::optional<std::string> record = find_on_disk(key);
  if (!record) return std::nullopt;
  decoder in(*record, "the record of a library");
  library_facts facts{.file = in.string(), .version = static_cast<int>(in.u32())};
  facts.architectures.resize(in.count());
  for (int& number : facts.architectures) number = static_cast<int>(in.u32());
  facts.stamp = in.string();
  if (facts.stamp != file_stamp(facts.file)) return std::nullopt;
  return facts;
}

}  // namespace

std::string file_stamp(const std::filesystem::path& path) {
  struct stat facts{};
  if (stat(path.c_str(), &facts) != 0) return {};
  std::error_code ignored;
  encoder stamp;
  stamp.string(std::filesystem::canonical(path, ignored).native());
  stamp.u64(static_cast<std::uint64_t>(facts.st_size));
  stamp.u64(static_cast<std::uint64_t>(facts.st_mtim.tv_sec));
  stamp.u64(static_cast<std::uint64_t>(facts.st_mtim.tv_nsec));
  return stamp.take();
}

library_facts remembered_library::facts() {
  const fork_safe_lock lock(mutex_);
  if (known_) return *known_;
  key_ = key_of_search(list_candidates_()) + purpose_;
  known_ = recall_facts(key_);
  if (!known_) known_ = load_and_record();
  return *known_;
}

void remembered_library::confirm() {
  const fork_safe_lock lock(mutex_);
  known_ = load_and_record();
}

library_facts remembered_library::load_and_record() const {
  library_facts facts = load_();
  facts.stamp = file_stamp(facts.file);
  const std::string record = encode_facts(facts);
  if (find_on_disk(key_) != record) store_on_disk(key_, record);
  return facts;
}

}  // namespace lanefold::runtime
