# Compiler and linker settings shared by every target.

include(CheckLinkerFlag)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# GCC otherwise spends a tenth of its time on collecting its own garbage.
set(CMAKE_CXX_FLAGS_QUICK "-DNDEBUG -w -pipe --param=ggc-min-heapsize=1048576")
# Most of a file's compile time goes on the library headers, which a batch of files reads once.
# So names in a folder's unnamed namespaces must differ from file to file.
option(CMAKE_UNITY_BUILD "Compile each folder's sources in batches" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 10 CACHE STRING "Sources in a batch")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# An installation finds libraries that are not the system's, such as conda-forge's, where they were.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# Designated initialisers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
# Sums of the numbers in a damaged file may overflow; wrapping keeps that defined.
add_compile_options(-fwrapv)
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # A fused multiply-add rounds differently, and a profile should give the same figures everywhere.
  add_compile_options(-ffp-contract=off)
  # GCC notes each std::pair of doubles that versions before 10 would have passed otherwise.
  add_compile_options(-Wno-psabi)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 reports these inside std::string and std::optional when it optimises (bugs 105329, 80635).
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
  # In a batch it takes each source for a header.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-subobject-linkage>)
endif()
if(PROFLINT_WERROR)
  add_compile_options(-Werror)
endif()

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # With relative paths, checkouts and pip's temporary copies share one cache.
  set(CMAKE_C_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_C_COMPILER_LAUNCHER})
endif()

check_linker_flag(CXX -fuse-ld=mold PROFLINT_HAS_MOLD)
if(PROFLINT_HAS_MOLD)
  add_link_options(-fuse-ld=mold)
endif()
# Each library that is loaded but unused costs start-up time.
add_link_options(LINKER:--as-needed)
