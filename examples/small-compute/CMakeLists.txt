cmake_minimum_required(VERSION 3.22)
project(small-compute LANGUAGES C)

find_package(splatloom 0.1 REQUIRED)

add_library(small-compute MODULE small-compute.c)
target_link_libraries(small-compute PRIVATE splatloom::gl_culler)
set_target_properties(small-compute PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden)
