# A script that writes the definition of embedded_headers(), for src/compile/embedded_headers.hpp:
#
#   cmake -DFOLDERS=<include folders> -DROOTS=<header names> -DOUTPUT=<file.cpp> -P EmbedHeaders.cmake
#
# It embeds the roots and every header of those folders that they include.
cmake_minimum_required(VERSION 3.25)

function(read_header name result)
  foreach(folder IN LISTS FOLDERS)
    if(EXISTS "${folder}/${name}")
      file(READ "${folder}/${name}" text)
      set(${result} "${text}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
  message(FATAL_ERROR "There is no header ${name} to embed")
endfunction()

set(pending ${ROOTS})
set(embedded "")
set(entries "")
while(pending)
  list(POP_FRONT pending name)
  if(name IN_LIST embedded)
    continue()
  endif()
  list(APPEND embedded ${name})

  read_header(${name} text)
  string(SHA256 digest "${text}")
  string(APPEND entries "    {\"${name}\", \"${digest}\", R\"lanefold_text(${text})lanefold_text\"},\n")

  string(REGEX MATCHALL "#include <lanefold/[^>]+>" includes "${text}")
  list(TRANSFORM includes REPLACE "#include <(.+)>" "\\1")
  list(APPEND pending ${includes})
endwhile()

file(WRITE "${OUTPUT}" "// Written by cmake/EmbedHeaders.cmake.
#include \"compile/embedded_headers.hpp\"

namespace lanefold::runtime {

constexpr embedded_header headers[] = {
${entries}};

std::span<const embedded_header> embedded_headers() { return headers; }

}  // namespace lanefold::runtime
")
