// The user's own headers are part of a program: editing one must give a new binary.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "cache/encoding.hpp"
#include "compile/program.hpp"

namespace lanefold::runtime {

// The paths of files and folders are absolute, and have no "..".
struct header_set {
  std::map<std::string, std::string> files;  // Contents by path.
  std::vector<std::string> folders;          // Those in which something was found, in the order of search.
  std::vector<std::string> forced;  // What options include: a key of `files`, or a name to search for.
  bool is_complete = true;          // Not if a macro names a header: only a compiler can follow that.
};

// The headers that the program may reach, other than ours, the system's and the toolkit's. It ignores #if,
// so it may find more than the compiler reads.
header_set included_files(const program& input);

struct header_search {
  header_set found;
  std::set<std::string> tried;  // Every path that was looked at, whether or not it names a file.
};

header_search search_headers(const program& input);

// A part of the saved format.
void encode_headers(encoder& out, const header_set& headers);
header_set decode_headers(decoder& in);

}  // namespace lanefold::runtime
