# Copies a header with one piece of its text replaced.
#
#   cmake -DSOURCE=<header> -DTARGET=<copy> -DRIGHT=<text> -DWRONG=<text> -P plant_fault.cmake
file(READ ${SOURCE} text)
string(FIND "${text}" "${RIGHT}" position)
if(position EQUAL -1)
  message(FATAL_ERROR "${SOURCE} no longer holds '${RIGHT}'. Plant the fault elsewhere, in "
                      "tests/simulator/CMakeLists.txt.")
endif()
string(REPLACE "${RIGHT}" "${WRONG}" text "${text}")
file(WRITE ${TARGET} "${text}")
