#include "cache/private_folder.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "refuse.hpp"

namespace lanefold::runtime {
namespace {

class open_file {
 public:
  // O_NONBLOCK, or opening a named pipe would wait for ever.
  open_file(int folder, const std::string& name, int flags)
      : descriptor_(openat(folder, name.c_str(), flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600)) {}
  open_file(const open_file&) = delete;
  open_file& operator=(const open_file&) = delete;

  ~open_file() {
    if (is_open()) close(descriptor_);
  }

  [[nodiscard]] bool is_open() const { return descriptor_ >= 0; }
  [[nodiscard]] int descriptor() const { return descriptor_; }

  [[nodiscard]] bool read_all(std::string& contents) const {
    for (std::size_t done = 0; done < contents.size();) {
      const ssize_t moved = read(descriptor_, contents.data() + done, contents.size() - done);
      if (moved < 0 && errno == EINTR) continue;
      if (moved <= 0) return false;
      done += static_cast<std::size_t>(moved);
    }
    return true;
  }

  [[nodiscard]] bool write_all(std::string_view contents) const {
    while (!contents.empty()) {
      const ssize_t moved = write(descriptor_, contents.data(), contents.size());
      if (moved < 0 && errno == EINTR) continue;
      if (moved <= 0) return false;
      contents.remove_prefix(static_cast<std::size_t>(moved));
    }
    return true;
  }

  // The kernel's own stamps are milliseconds apart, too coarse to put uses in order.
  void mark_as_used() const {
    timespec now{};
    clock_gettime(CLOCK_REALTIME, &now);
    futimens(descriptor_, std::array{now, now}.data());
  }

 private:
  int descriptor_;
};

bool is_ours_alone(const struct stat& facts) {
  return facts.st_uid == geteuid() && (facts.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

// Writing past this limit raises a signal that ends the process.
bool is_within_file_size_limit(std::size_t bytes) {
  rlimit most{};
  return getrlimit(RLIMIT_FSIZE, &most) != 0 || bytes <= most.rlim_cur;
}

// With the time, because containers and machines that share a folder also share process ids.
std::string draft_name(const std::string& name) {
  static std::atomic<std::uint64_t> serial{0};
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  return name + "." + std::to_string(getpid()) + "-" + std::to_string(serial++) + "-" + std::to_string(now);
}

std::chrono::system_clock::time_point time_point_of(const timespec& time) {
  using namespace std::chrono;
  const nanoseconds since_epoch = seconds(time.tv_sec) + nanoseconds(time.tv_nsec);
  return system_clock::time_point(duration_cast<system_clock::duration>(since_epoch));
}

struct listing_closer {
  void operator()(DIR* listing) const { closedir(listing); }
};

}  // namespace

private_folder::private_folder(const std::filesystem::path& path)
    : descriptor_(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (descriptor_ < 0) {
    fail(error_code::unavailable, "cannot open the cache folder ", path, ": ",
         std::generic_category().message(errno));
  }
  struct stat facts{};
  if (fstat(descriptor_, &facts) != 0 || !is_ours_alone(facts)) {
    close(descriptor_);
    fail(error_code::unavailable, "the cache folder ", path,
         " is not used, because other users can write to it: it must be yours, with a mode such as 700");
  }
}

private_folder::~private_folder() { close(descriptor_); }

void private_folder::create(const std::filesystem::path& path) {
  if (mkdir(path.c_str(), 0700) == 0 || errno != ENOENT || !path.has_relative_path()) return;
  create(path.parent_path());
  mkdir(path.c_str(), 0700);
}

std::optional<std::string> private_folder::read(const std::string& name, std::uint64_t max_bytes) const {
  const open_file opened(descriptor_, name, O_RDONLY);
  struct stat facts{};
  if (!opened.is_open() || fstat(opened.descriptor(), &facts) != 0) return std::nullopt;
  const auto bytes = static_cast<std::uint64_t>(facts.st_size);
  if (!S_ISREG(facts.st_mode) || !is_ours_alone(facts) || bytes > max_bytes) return std::nullopt;

  std::string contents(bytes, '\0');
  if (!opened.read_all(contents)) return std::nullopt;
  opened.mark_as_used();
  return contents;
}

// There is no fsync: what a power cut leaves of a file fails its checksum, which costs only a recompile.
void private_folder::publish(const std::string& name, std::string_view contents) const {
  if (!is_within_file_size_limit(contents.size())) return;
  const std::string draft = draft_name(name);
  const open_file opened(descriptor_, draft, O_WRONLY | O_CREAT | O_EXCL);
  if (!opened.is_open()) return;

  if (opened.write_all(contents)) {
    opened.mark_as_used();
    if (renameat(descriptor_, draft.c_str(), descriptor_, name.c_str()) == 0) return;
  }
  remove(draft);
}

bool private_folder::remove(const std::string& name) const {
  return unlinkat(descriptor_, name.c_str(), 0) == 0 || errno == ENOENT;
}

std::vector<private_folder::file> private_folder::list() const {
  const int own_descriptor = openat(descriptor_, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (own_descriptor < 0) return {};
  const std::unique_ptr<DIR, listing_closer> listing(fdopendir(own_descriptor));
  if (!listing) {
    close(own_descriptor);
    return {};
  }

  std::vector<file> files;
  while (const dirent* entry = readdir(listing.get())) {
    struct stat facts{};
    if (fstatat(descriptor_, entry->d_name, &facts, AT_SYMLINK_NOFOLLOW) != 0) continue;
    if (S_ISDIR(facts.st_mode)) continue;
    files.push_back({.name = entry->d_name,
                     .bytes = static_cast<std::uint64_t>(facts.st_size),
                     .last_used = time_point_of(facts.st_mtim)});
  }
  return files;
}

}  // namespace lanefold::runtime
