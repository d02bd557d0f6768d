cmake_minimum_required(VERSION 3.22)
project(proflint VERSION 0.1.0 DESCRIPTION "A linter for machine-learning profiles" LANGUAGES C CXX)

option(PROFLINT_TESTS "Build the C++ tests" OFF)
option(PROFLINT_FUZZ "Link the fuzz targets with libFuzzer" OFF)
option(PROFLINT_WERROR "Treat compiler warnings as errors" OFF)
option(PROFLINT_PORTABLE "Build for the wheel that carries its libraries" OFF)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

proflint_add_subdirectories(proto engine/* plugins checkers rules tools/compile_yaml tools/proflint
  packaging)
include(cmake/Install.cmake)
if(CMAKE_BUILD_TYPE STREQUAL "Quick")
  include(cmake/Quick.cmake)
endif()
if(PROFLINT_TESTS)
  proflint_add_subdirectories(tests tests/fuzz tools/bench)
endif()
