proflint_library(names DEPS proflint_io proflint_model)

# The built-in names are compiled in, since the tfprof library reads profiles with no installation.
file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/rules/names/*.yaml)
set(common ${PROJECT_SOURCE_DIR}/rules/names/common.yaml)
list(REMOVE_ITEM files ${common})
list(APPEND files ${common})
set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedTexts.cmake)
add_custom_command(OUTPUT built_in_files.cc DEPENDS ${files} ${script} built_in_files.cc.in VERBATIM
  COMMAND ${CMAKE_COMMAND} -DTEMPLATE=${CMAKE_CURRENT_SOURCE_DIR}/built_in_files.cc.in
    -DOUTPUT=built_in_files.cc -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${files}" -P ${script})
target_sources(proflint_names PRIVATE built_in_files.cc)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/built_in_files.cc
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
