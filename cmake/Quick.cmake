# The build type Quick, which `tools/dev demo` uses: the shortest compile, for a slow program.
# Each folder is one batch, so that it instantiates a template once, and common headers are read once.

add_library(quick_headers OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/quick_headers.cc)
file(CONFIGURE OUTPUT quick_headers.cc CONTENT "")
target_include_directories(quick_headers PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(quick_headers PRIVATE proflint::plugin absl::statusor fmt::fmt)
target_precompile_headers(quick_headers PRIVATE
  <algorithm> <charconv> <cmath> <deque> <filesystem> <functional> <map> <mutex> <set> <thread>
  <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h> <absl/strings/ascii.h>
  <absl/strings/str_join.h> <absl/strings/str_replace.h> <absl/strings/str_split.h> <fmt/format.h>
  <engine/base/status.h> <engine/base/text.h> <engine/model/profile.h>)

get_property(libraries GLOBAL PROPERTY PROFLINT_LIBRARIES)
foreach(target IN LISTS libraries ITEMS compile_yaml proflint)
  target_precompile_headers(${target} REUSE_FROM quick_headers)
endforeach()
# The compiler ignores a precompiled header that was made with other settings of these.
foreach(target IN LISTS libraries ITEMS compile_yaml proflint quick_headers)
  target_compile_options(${target} PRIVATE -fPIC -pthread)
endforeach()
set_target_properties(${libraries} proflint checkers PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_MODE BATCH UNITY_BUILD_BATCH_SIZE 0)
