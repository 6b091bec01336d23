// Looks at addresses that may hold no memory of the host's, where a plain load could fault.
#pragma once

#include <sys/uio.h>
#include <unistd.h>

#include <lanefold/core/bytes.hpp>
#include <lanefold/core/integers.hpp>

namespace lanefold::detail {

struct peeked_words {
  uint64 words[8]{};  // They are zeros where there is no such memory.
  bool exists = false;
};

inline peeked_words peek(uint64 address) {
  constexpr uint64 page_bytes = 4096;
  peeked_words found;
  // A piece is read whole or not at all, so none may cross into the next page.
  const uint64 first_bytes = smaller<uint64>(sizeof found.words, page_bytes - address % page_bytes);
  const iovec to{found.words, sizeof found.words};
  const iovec from[] = {{reinterpret_cast<void*>(address), first_bytes},
                        {reinterpret_cast<void*>(address + first_bytes), sizeof found.words - first_bytes}};
  found.exists = process_vm_readv(getpid(), &to, 1, from, 2, 0) > 0;
  return found;
}

// The driver does not know the memory that a graph allocates until the graph runs.
template <class Stream>
bool may_be_graph_memory(const Stream& stream, const void* address) {
  return stream.is_capturing() && !peek(address_of(address)).exists;
}

}  // namespace lanefold::detail
