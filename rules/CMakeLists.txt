# Lays the built-in packs, and the profiles that their cases read, out as an installation has them.
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM files CMakeLists.txt)
list(FILTER files EXCLUDE REGEX "^names/")  # They are compiled in.

set(folder ${PROJECT_BINARY_DIR}/${PROFLINT_RULE_DIR})
file(GLOB_RECURSE stale RELATIVE ${folder} ${folder}/*)
foreach(file IN LISTS stale)
  if(NOT file IN_LIST files)
    file(REMOVE ${folder}/${file})
  endif()
endforeach()

foreach(file IN LISTS files)
  add_custom_command(OUTPUT ${folder}/${file} DEPENDS ${file} COMMENT "Copying rules/${file}"
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${folder}/${file})
  list(APPEND copies ${folder}/${file})
endforeach()
add_custom_target(rules ALL DEPENDS ${copies})

install(DIRECTORY ./ DESTINATION ${PROFLINT_RULE_DIR}
  PATTERN CMakeLists.txt EXCLUDE PATTERN names EXCLUDE)
