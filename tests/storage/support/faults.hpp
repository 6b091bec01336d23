// Trouble with the disk, for the probe to bring on itself. Each kind bites a process of root's too.
#pragma once

#include <string_view>

namespace lanefold::test {

//   full        Writes to the cache folder stop halfway, with ENOSPC.
//   killed      The process is killed halfway through a write to the cache folder.
//   read_only   The process loses the right to override the modes of files.
//   size_limit  The process may write no file above 1 KiB.
void bring_on_fault(std::string_view fault);

}  // namespace lanefold::test
