# All the examples. Each folder is also a project of its own.
cmake_minimum_required(VERSION 3.22)
project(splatloom-examples LANGUAGES C CXX)

foreach(example embed-glfw small-compute small-cpu lru2-cpp)
  add_subdirectory(${example})
endforeach()
