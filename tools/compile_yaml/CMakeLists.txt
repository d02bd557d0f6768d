add_executable(compile_yaml compile_yaml.cc)
target_link_libraries(compile_yaml PRIVATE proflint_io)
target_compile_options(compile_yaml PRIVATE $<$<CONFIG:Release>:-O0>)
