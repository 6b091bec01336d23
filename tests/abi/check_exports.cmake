# Fails unless LIBRARY exports exactly the functions in TABLE, has the released soname, and needs no CUDA
# library to load.
execute_process(COMMAND ${NM} --dynamic --defined-only ${LIBRARY} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
# Symbols of type A only name a version.
string(REGEX MATCHALL " [B-Za-z] [^@\n]+" exported "${symbols}")
list(TRANSFORM exported REPLACE "^ . " "")
list(SORT exported)

file(READ ${TABLE} table)
string(REGEX MATCHALL "LF_API [^(]+ lf_[a-z0-9_]+\\(" released "${table}")
list(TRANSFORM released REPLACE ".* (.+)\\(" "\\1")
list(SORT released)

if(NOT released OR NOT exported STREQUAL released)
  set(extra ${exported})
  list(REMOVE_ITEM extra ${released})
  list(REMOVE_ITEM released ${exported})
  message(FATAL_ERROR "The library's exports are not the table's lf_ functions.\n"
                      "  Extra: ${extra}\n  Missing: ${released}")
endif()

execute_process(COMMAND ${OBJDUMP} --private-headers ${LIBRARY} OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
if(NOT headers MATCHES "SONAME +liblanefold\\.so\\.1\n")
  message(FATAL_ERROR "Released programs ask for liblanefold.so.1, which is not the library's soname")
endif()
if(headers MATCHES "NEEDED +(lib(cuda|nv)[^\n]*)")
  message(FATAL_ERROR "The library would not load without ${CMAKE_MATCH_1}")
endif()
