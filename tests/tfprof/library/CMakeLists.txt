# A user's program, which has messages of its own under TensorFlow's names.
cmake_minimum_required(VERSION 3.22)
project(user CXX)

find_package(proflint 0.1 REQUIRED)
# From version 22, only protobuf's own package file knows which parts of Abseil it needs.
set(CMAKE_FIND_PACKAGE_PREFER_CONFIG ON)
find_package(Protobuf REQUIRED)

add_executable(user main.cpp messages.proto)
protobuf_generate(TARGET user)
target_include_directories(user PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(user PRIVATE proflint::tfprof protobuf::libprotobuf)
