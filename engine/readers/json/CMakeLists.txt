proflint_library(readers_json DEPS proflint_io proflint_readers_common Threads::Threads)
target_link_libraries(proflint_readers_json PRIVATE simdjson::simdjson)
# Compiled in a batch, these hot loops run a tenth slower.
set_target_properties(proflint_readers_json PROPERTIES UNITY_BUILD OFF)
