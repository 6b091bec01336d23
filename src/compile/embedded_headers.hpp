// The library carries the headers that generated source includes, so it needs no installed files.
#pragma once

#include <span>

namespace lanefold::runtime {

struct embedded_header {
  const char* name;    // As an #include spells it.
  const char* digest;  // Of its text.
  const char* text;
};

// Defined in a file that cmake/EmbedHeaders.cmake writes.
std::span<const embedded_header> embedded_headers();

}  // namespace lanefold::runtime
