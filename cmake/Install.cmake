# What `cmake --install` and CPack deliver. No installed file names the prefix, so the tree can be moved.
#
# The component lanefold_runtime is what a built program needs, and lanefold_development is the rest.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/lanefold)
set(generated ${PROJECT_BINARY_DIR}/package)

install(DIRECTORY include/lanefold TYPE INCLUDE COMPONENT lanefold_development)
set_target_properties(lanefold_headers PROPERTIES EXPORT_NAME lanefold)
install(TARGETS lanefold_headers EXPORT lanefold INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

if(LANEFOLD_BUILD_C_API)
  install(FILES c_api/lanefold.h TYPE INCLUDE COMPONENT lanefold_development)
  install(DIRECTORY c_api/lanefold TYPE INCLUDE COMPONENT lanefold_development)
  set_target_properties(lanefold_c PROPERTIES EXPORT_NAME c)
  install(TARGETS lanefold_c EXPORT lanefold
          LIBRARY COMPONENT lanefold_runtime NAMELINK_COMPONENT lanefold_development
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endif()

# For find_package. Documented programs keep working, so any later release serves.
install(EXPORT lanefold NAMESPACE lanefold:: FILE lanefold-targets.cmake DESTINATION ${package_folder}
        COMPONENT lanefold_development)
write_basic_package_version_file(${generated}/lanefold-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/lanefold-config.cmake cmake/SuitCompilers.cmake ${generated}/lanefold-config-version.cmake
        DESTINATION ${package_folder} COMPONENT lanefold_development)

# For pkg-config.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
           OUTPUT_VARIABLE path_to_headers)
configure_file(cmake/lanefold.pc.in ${generated}/lanefold.pc.in @ONLY)
file(GENERATE OUTPUT ${generated}/lanefold.pc INPUT ${generated}/lanefold.pc.in)
install(FILES ${generated}/lanefold.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT lanefold_development)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES ^${PROJECT_SOURCE_DIR}/build/ ^${PROJECT_BINARY_DIR}/ "/\\.git(/|$)")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
