# Someone's C++ project that fetches splatloom from the git repository at URL.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(splatloom GIT_REPOSITORY ${URL} GIT_TAG ${COMMIT})
FetchContent_MakeAvailable(splatloom)

add_executable(consumer main.cc)
target_link_libraries(consumer PRIVATE splatloom::splatloom)
set_target_properties(consumer PROPERTIES EXPORT_COMPILE_COMMANDS ON)
