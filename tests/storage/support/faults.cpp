#include "storage/support/faults.hpp"

#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string>

namespace lanefold::test {
namespace {

enum class write_fault { none, full, killed };

write_fault fault_of_writes = write_fault::none;

bool is_in_cache_folder(int descriptor) {
  const char* folder = std::getenv("LANEFOLD_CACHE_DIR");
  std::error_code ignored;
  const auto file = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(descriptor), ignored);
  return folder != nullptr && std::filesystem::equivalent(file.parent_path(), folder, ignored);
}

ssize_t faulty_write(int descriptor, const void* data, std::size_t bytes) {
  if (fault_of_writes == write_fault::none || !is_in_cache_folder(descriptor)) {
    return syscall(SYS_write, descriptor, data, bytes);
  }
  if (lseek(descriptor, 0, SEEK_CUR) == 0) return syscall(SYS_write, descriptor, data, bytes / 2);
  if (fault_of_writes == write_fault::killed) raise(SIGKILL);
  errno = ENOSPC;
  return -1;
}

void drop_capabilities() {
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3, .pid = 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
  if (syscall(SYS_capset, &header, none.data()) != 0) throw std::runtime_error("capset failed");
}

void limit_file_size() {
  const rlimit most{.rlim_cur = 1024, .rlim_max = 1024};
  if (setrlimit(RLIMIT_FSIZE, &most) != 0) throw std::runtime_error("setrlimit failed");
}

}  // namespace

void bring_on_fault(std::string_view fault) {
  if (fault == "full") fault_of_writes = write_fault::full;
  if (fault == "killed") fault_of_writes = write_fault::killed;
  if (fault == "read_only") drop_capabilities();
  if (fault == "size_limit") limit_file_size();
}

}  // namespace lanefold::test

// Takes the place of the C library's, for the library under test too.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" ssize_t write(int descriptor, const void* data, std::size_t bytes) {
  return lanefold::test::faulty_write(descriptor, data, bytes);
}
