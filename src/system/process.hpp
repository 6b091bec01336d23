// Other programs, run directly: no shell ever sees an argument.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace lanefold::runtime {

// A name with a slash is a path; any other is looked up in PATH.
std::optional<std::filesystem::path> find_program(const std::string& name);

// Runs command[0], a path, with its output in the file `log`. Returns false if it is known to have
// failed: a process that ignores SIGCHLD is never told, so callers check for the program's product too.
bool run_program(std::vector<std::string> command, const std::filesystem::path& log);

}  // namespace lanefold::runtime
