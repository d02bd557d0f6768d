proflint_library(tfprof DEPS
  proflint_advisor proflint_proto_pprof proflint_readers_tfprof proflint_report PkgConfig::re2)
target_include_directories(proflint_tfprof PUBLIC ${PROJECT_SOURCE_DIR}/include)

# A program's own protobuf would take the place of the one that the wheel carries.
if(PROFLINT_PORTABLE)
  return()
endif()

# The installed library. It exports include/proflint/tfprof.h and nothing else, so its messages
# cannot be confused with those of a program's TensorFlow.
add_library(proflint_shared SHARED $<TARGET_OBJECTS:proflint_tfprof>)
add_library(proflint::tfprof ALIAS proflint_shared)
target_link_libraries(proflint_shared PRIVATE proflint_tfprof)
target_link_options(proflint_shared PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_include_directories(proflint_shared INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(proflint_shared INTERFACE cxx_std_20)
set_target_properties(proflint_shared PROPERTIES
  EXPORT_NAME tfprof OUTPUT_NAME proflint SOVERSION 0 LINKER_LANGUAGE CXX
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

install(TARGETS proflint_shared EXPORT proflint-targets LIBRARY DESTINATION lib)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/proflint DESTINATION include)
