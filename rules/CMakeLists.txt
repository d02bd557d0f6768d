# The packs and names are compiled into the engine. This lays the rest out as an installation has it.
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cases/* *.json)

set(folder ${PROJECT_BINARY_DIR}/${PROFLINT_RULE_DIR})
foreach(file IN LISTS files)
  add_custom_command(OUTPUT ${folder}/${file} DEPENDS ${file} COMMENT "Copying rules/${file}"
    COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${folder}/${file})
  list(APPEND copies ${folder}/${file})
endforeach()
add_custom_target(rules ALL DEPENDS ${copies})

install(DIRECTORY cases DESTINATION ${PROFLINT_RULE_DIR})
install(FILES proflint.schema.json DESTINATION ${PROFLINT_RULE_DIR})
install(FILES ${PROJECT_SOURCE_DIR}/docs/report.schema.json DESTINATION share/proflint)
