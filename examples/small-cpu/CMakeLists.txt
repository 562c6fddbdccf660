cmake_minimum_required(VERSION 3.22)
project(small-cpu LANGUAGES C)

find_package(splatloom 0.1 REQUIRED)

add_library(small-cpu MODULE small-cpu.c)
target_link_libraries(small-cpu PRIVATE splatloom::plugin)
set_target_properties(small-cpu PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden)
