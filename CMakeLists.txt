cmake_minimum_required(VERSION 3.22)
project(splatloom VERSION 0.1.0 LANGUAGES C)

option(SPLATLOOM_TESTS "Build the tests (needs cmocka)" OFF)
option(SPLATLOOM_BENCH "Build the benchmark (needs Highway and a C++ compiler)" OFF)
option(SPLATLOOM_FUZZ "With the tests, build the fuzzer (needs clang and libFuzzer)" OFF)
option(SPLATLOOM_WERROR "Treat warnings as errors" OFF)
set(SPLATLOOM_SANITIZE "" CACHE STRING "A list for -fsanitize, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Options.cmake)
include(cmake/Embed.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(BASE64 REQUIRED IMPORTED_TARGET stringencoders)
pkg_check_modules(CGLM REQUIRED cglm)
pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)
pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(CURL REQUIRED libcurl>=7.87)
pkg_check_modules(EGL REQUIRED IMPORTED_TARGET egl)
pkg_check_modules(GLFW REQUIRED IMPORTED_TARGET glfw3>=3.3)
pkg_check_modules(PNG REQUIRED IMPORTED_TARGET libpng)
pkg_check_modules(STB REQUIRED IMPORTED_TARGET stb)
pkg_check_modules(WEBP REQUIRED IMPORTED_TARGET libwebp)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(ZIP REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
find_program(GLAD glad REQUIRED)
find_file(SPLATLOOM_FONT DejaVuSansMono.ttf REQUIRED PATHS /usr/share/fonts /usr/local/share/fonts
          PATH_SUFFIXES truetype/dejavu dejavu dejavu-sans-mono-fonts TTF
          DOC "The viewer's font: any TrueType file with one width")

# Only cglm's inline functions are used, so its library is not linked.
add_library(sl_cglm INTERFACE)
target_include_directories(sl_cglm SYSTEM INTERFACE ${CGLM_INCLUDE_DIRS})

add_subdirectory(base)
add_subdirectory(core)
add_subdirectory(formats)
add_subdirectory(gpu)
add_subdirectory(plugins)
add_subdirectory(app)

if(SPLATLOOM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SPLATLOOM_BENCH)
  enable_language(CXX)
  add_subdirectory(bench)
endif()

include(cmake/Install.cmake)
