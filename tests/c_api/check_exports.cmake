# Fails unless LIBRARY exports exactly the functions that HEADER declares, and needs no CUDA library to load.
execute_process(COMMAND ${NM} --dynamic --defined-only ${LIBRARY} OUTPUT_VARIABLE table COMMAND_ERROR_IS_FATAL ANY)
# Symbols of type A only name a version.
string(REGEX MATCHALL " [B-Za-z] [^@\n]+" exported "${table}")
list(TRANSFORM exported REPLACE "^ . " "")
list(SORT exported)

file(READ ${HEADER} header)
string(REGEX MATCHALL "\nLF_API [^(]+" declared "${header}")
list(TRANSFORM declared REPLACE ".* " "")
list(SORT declared)

if(NOT declared OR NOT exported STREQUAL declared)
  message(FATAL_ERROR "The library exports\n  ${exported}\nbut the header declares\n  ${declared}")
endif()

execute_process(COMMAND ${OBJDUMP} --private-headers ${LIBRARY} OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
if(headers MATCHES "NEEDED +(lib(cuda|nv)[^\n]*)")
  message(FATAL_ERROR "The library would not load without ${CMAKE_MATCH_1}")
endif()
