# What released programs rely on. Saved plans that must still run are in ../storage/samples.

set(table ${CMAKE_CURRENT_SOURCE_DIR}/table.txt)
add_test(NAME abi.exports
         COMMAND ${CMAKE_COMMAND} -DLIBRARY=$<TARGET_FILE:lanefold::c> -DTABLE=${table} -DNM=${CMAKE_NM}
                 -DOBJDUMP=${CMAKE_OBJDUMP} -P ${CMAKE_CURRENT_SOURCE_DIR}/check_exports.cmake)

find_program(LANEFOLD_PYTHON3 python3)
if(LANEFOLD_PYTHON3)
  add_test(NAME abi.table
           COMMAND ${LANEFOLD_PYTHON3} ${CMAKE_CURRENT_SOURCE_DIR}/check_table.py --compiler ${CMAKE_C_COMPILER})
else()
  lanefold_skip_test(abi.table "it needs python3.")
endif()

add_executable(abi_client_0_1 client_0_1.c)
target_link_libraries(abi_client_0_1 PRIVATE lanefold::c)
lanefold_register_test(abi.client_0_1 TARGET abi_client_0_1)
