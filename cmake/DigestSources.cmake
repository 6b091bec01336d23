# A script that writes the definition of a function of src/cache/digests.hpp:
#
#   cmake -DFUNCTION=<name> -DFILES=<source files> -DOUTPUT=<file.cpp> -P DigestSources.cmake
#
# It goes by contents alone, so every build of one release has the same digest.
cmake_minimum_required(VERSION 3.25)

set(digests "")
foreach(path IN LISTS FILES)
  file(SHA256 "${path}" digest)
  list(APPEND digests ${digest})
endforeach()
list(SORT digests)
string(SHA256 digest "${digests}")

file(WRITE "${OUTPUT}" "// Written by cmake/DigestSources.cmake.
#include \"cache/digests.hpp\"

std::string_view lanefold::runtime::${FUNCTION}() { return \"${digest}\"; }
")
