# A project of its own for scripts/test-arm: the plugins with vector kernels, and one test of them.
# It takes headers from this machine's packages, and no library but libc.
cmake_minimum_required(VERSION 3.22)
project(splatloom-arm LANGUAGES C)

get_filename_component(PROJECT_SOURCE_DIR ../.. ABSOLUTE)
set(SPLATLOOM_WERROR ON)
include(GNUInstallDirs)
include(${PROJECT_SOURCE_DIR}/cmake/Options.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CJSON REQUIRED libcjson)
add_subdirectory(${PROJECT_SOURCE_DIR}/plugins plugins EXCLUDE_FROM_ALL)

# The linker drops what the test does not call, and with it the support code's need for the core.
add_executable(test_kernels test_kernels.c ../support/kernels.c ../support/reference.c
               ../support/splats.c ../support/test.c ${PROJECT_SOURCE_DIR}/core/src/view.c)
target_include_directories(test_kernels SYSTEM PRIVATE ${CJSON_INCLUDE_DIRS})
target_compile_definitions(test_kernels PRIVATE SL_TEST_PLUGINS="")
target_compile_options(test_kernels PRIVATE -ffunction-sections)
target_link_options(test_kernels PRIVATE LINKER:--gc-sections)
target_link_libraries(test_kernels PRIVATE m ${CMAKE_DL_LIBS})
add_dependencies(test_kernels culling-cpu-simd sorting-radix raster-cpu-tiles)
