# Finds the libraries, and names all that are missing with the command that installs them.

set(missing_debian "")
set(missing_conda "")
macro(proflint_require found debian conda)
  if(NOT ${found})
    string(APPEND missing_debian " ${debian}")
    string(APPEND missing_conda " ${conda}")
  endif()
endmacro()
macro(proflint_require_module name module debian conda)
  if(PkgConfig_FOUND)
    pkg_check_modules(${name} QUIET IMPORTED_TARGET ${module})
  endif()
  proflint_require(${name}_FOUND ${debian} ${conda})
endmacro()

find_package(Threads REQUIRED)
find_package(PkgConfig QUIET)
proflint_require(PkgConfig_FOUND pkg-config pkg-config)
find_package(absl CONFIG QUIET)
proflint_require(absl_FOUND libabsl-dev libabseil)
# Boost's own package file comes only with its compiled libraries, which proflint does not use.
find_path(Boost_INCLUDE_DIR boost/dll.hpp)
proflint_require(Boost_INCLUDE_DIR libboost-dev libboost-headers)
add_library(Boost::headers INTERFACE IMPORTED)
set_target_properties(Boost::headers PROPERTIES
  INTERFACE_INCLUDE_DIRECTORIES ${Boost_INCLUDE_DIR} INTERFACE_COMPILE_DEFINITIONS BOOST_ALL_NO_LIB)
find_package(CLI11 CONFIG QUIET)
proflint_require(CLI11_FOUND libcli11-dev cli11)
find_package(fmt CONFIG QUIET)
proflint_require(fmt_FOUND libfmt-dev fmt)
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  # Without this, <fmt/core.h> no longer declares fmt::format.
  target_compile_definitions(fmt::fmt INTERFACE FMT_DEPRECATED_HEAVY_CORE)
endif()
find_package(simdjson CONFIG QUIET)
# The JSON reader calls its first stage, which is internal, so a new major version must be tried first.
if(simdjson_VERSION VERSION_LESS 3 OR simdjson_VERSION VERSION_GREATER_EQUAL 5)
  set(simdjson_FOUND OFF)
endif()
proflint_require(simdjson_FOUND libsimdjson-dev "'simdjson>=3,<5'")

# From version 22, only protobuf's own package file knows which parts of Abseil it needs.
find_package(Protobuf CONFIG QUIET)
if(Protobuf_FOUND)
  get_target_property(Protobuf_INCLUDE_DIR protobuf::libprotobuf INTERFACE_INCLUDE_DIRECTORIES)
else()
  find_package(Protobuf MODULE QUIET)
endif()
if(NOT TARGET protobuf::protoc)
  set(Protobuf_FOUND OFF)
endif()
proflint_require(Protobuf_FOUND "libprotobuf-dev protobuf-compiler" libprotobuf)

proflint_require_module(archive libarchive libarchive-dev libarchive)
proflint_require_module(edit libedit libedit-dev libedit)
proflint_require_module(isal libisal libisal-dev isa-l)
proflint_require_module(re2 re2 libre2-dev re2)
proflint_require_module(sqlite sqlite3 libsqlite3-dev libsqlite)
proflint_require_module(yaml yaml-cpp libyaml-cpp-dev yaml-cpp)
proflint_require_module(zstd libzstd libzstd-dev zstd)

if(missing_debian)
  message(FATAL_ERROR "proflint needs libraries that are not installed. Run one of:\n"
    "  sudo apt-get install${missing_debian}\n"
    "  conda install -c conda-forge${missing_conda}\n")
endif()

if(PROFLINT_PORTABLE)
  # Linked statically, libarchive brings only the formats that we read, and so neither libxml2 nor LZO.
  set_target_properties(PkgConfig::archive PROPERTIES INTERFACE_LINK_LIBRARIES
    "${archive_LIBDIR}/libarchive.a;bz2;crypto;iconv;lz4;lzma;z;zstd")
endif()
