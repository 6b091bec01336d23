#include "compile/driver_version.hpp"

#include <string>

#include "system/shared_library.hpp"

namespace lanefold::runtime {

std::optional<int> driver_version() {
  std::string ignored;
  const std::optional<shared_library> library = shared_library::open_for_good(driver_file_name, ignored);
  if (!library) return std::nullopt;
  auto* get_version = library->find<int(int*)>("cuDriverGetVersion");
  int version = 0;  // 12090 for 12.9.
  if (get_version == nullptr || get_version(&version) != 0) return std::nullopt;
  return version / 1000 * 100 + version % 1000 / 10;
}

// Machine code loads throughout its major version, but PTX needs a driver that is as new as its compiler.
bool driver_loads(int compiler_version, const architecture& arch) {
  const std::optional<int> newest = driver_version();
  if (!newest) return true;
  return arch.is_virtual ? compiler_version <= *newest : compiler_version / 100 <= *newest / 100;
}

}  // namespace lanefold::runtime
