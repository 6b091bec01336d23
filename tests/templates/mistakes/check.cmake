# Compiles a file of mistakes. It must give one error for each `// error: <text>` comment, holding that text,
# and no other error. A compiler reports each static_assert once, so a file has each message once.
#
#   cmake -DCOMPILER=<c++> -DINCLUDE=<folder> -DSOURCE=<file> [-DSTANDARD=17] -P check.cmake
if(NOT STANDARD)
  set(STANDARD 20)
endif()
execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C ${COMPILER} -std=c++${STANDARD} -fsyntax-only -I${INCLUDE}
                        ${SOURCE}
                ERROR_VARIABLE log)
# To CMake, these characters would split or group the items of a list.
string(REGEX REPLACE "[][;]" " " plain_log "${log}")
string(REGEX MATCHALL ": (fatal )?error: [^\n]*" errors "${plain_log}")
file(STRINGS ${SOURCE} comments REGEX "// error: ")

foreach(comment IN LISTS comments)
  string(REGEX REPLACE ".*// error: " "" expected "${comment}")
  string(FIND "${errors}" "lanefold: ${expected}" position)
  if(position EQUAL -1)
    message(FATAL_ERROR "No error says '${expected}':\n${log}")
  endif()
endforeach()

list(LENGTH errors error_count)
list(LENGTH comments expected_count)
if(expected_count EQUAL 0 OR NOT error_count EQUAL expected_count)
  message(FATAL_ERROR "${error_count} errors instead of ${expected_count}:\n${log}")
endif()
