add_executable(simdjson_load EXCLUDE_FROM_ALL simdjson_load.cc)
target_link_libraries(simdjson_load PRIVATE simdjson::simdjson)
set_target_properties(simdjson_load PROPERTIES UNITY_BUILD OFF)

add_executable(sqlite_scan EXCLUDE_FROM_ALL sqlite_scan.cc)
target_link_libraries(sqlite_scan PRIVATE PkgConfig::sqlite)
set_target_properties(sqlite_scan PROPERTIES UNITY_BUILD OFF)

add_executable(judge_turns EXCLUDE_FROM_ALL judge_turns.cc)
target_link_libraries(judge_turns PRIVATE proflint_compare)
