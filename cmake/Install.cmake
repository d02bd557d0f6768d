# The CMake package. find_package(proflint) gives proflint::plugin and proflint::tfprof, from
# wherever the installation was moved to. Neither needs another package's headers.

include(CMakePackageConfigHelpers)

set(package_dir lib/cmake/proflint)
install(EXPORT proflint-targets NAMESPACE proflint:: FILE proflint-config.cmake
  DESTINATION ${package_dir})
write_basic_package_version_file(proflint-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/proflint-config-version.cmake DESTINATION ${package_dir})

# The build folder is a prefix for plugins too, as its command is the one that many people use.
export(EXPORT proflint-targets NAMESPACE proflint:: FILE ${package_dir}/proflint-config.cmake)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/plugins/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
