cmake_minimum_required(VERSION 3.22)
project(lru2-cpp LANGUAGES CXX)

find_package(splatloom 0.1 REQUIRED)

add_library(lru2-cpp MODULE lru2.cc)
target_link_libraries(lru2-cpp PRIVATE splatloom::plugin)
target_compile_features(lru2-cpp PRIVATE cxx_std_20)
set_target_properties(lru2-cpp PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden)
