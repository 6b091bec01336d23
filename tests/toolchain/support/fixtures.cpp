#include "toolchain/support/fixtures.hpp"

#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <system_error>

namespace lanefold::test {

std::filesystem::path this_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::filesystem::path fixture_path(const std::string& name) {
  if (const char* folder = std::getenv("LANEFOLD_TEST_FIXTURES")) return std::filesystem::path(folder) / name;
  return this_program().parent_path() / "fixtures" / name;
}

std::vector<std::byte> fixture_bytes(const std::string& name) {
  const std::filesystem::path path = fixture_path(name);
  std::vector<std::byte> bytes(std::filesystem::file_size(path));
  std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes));
  return bytes;
}

scratch_folder::scratch_folder() {
  std::string name = std::filesystem::temp_directory_path() / "lanefold-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

scratch_folder::~scratch_folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path scratch_folder::write(const std::string& name, std::string_view text) {
  std::filesystem::path file = path_ / name;
  std::ofstream(file, std::ios::binary) << text;
  return file;
}

}  // namespace lanefold::test
