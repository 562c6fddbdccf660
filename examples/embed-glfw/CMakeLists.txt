cmake_minimum_required(VERSION 3.22)
project(embed-glfw LANGUAGES C)

find_package(splatloom 0.1 REQUIRED)
find_package(glfw3 3.3 REQUIRED)
find_package(OpenGL REQUIRED)

add_executable(embed-glfw main.c)
target_link_libraries(embed-glfw PRIVATE splatloom::embed glfw OpenGL::GL)
