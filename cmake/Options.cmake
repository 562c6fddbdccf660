# Compiler and layout settings for every target.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

# The build tree has the shape of an install: the library finds its plugins beside itself. The
# empty expression keeps a generator with several configurations from adding a folder for each.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib$<0:>)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
file(RELATIVE_PATH SL_BIN_TO_LIB ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})

# sl_public_library(NAME SOURCE...) builds libsplatloom-NAME, as sl_NAME and splatloom::NAME.
function(sl_public_library name)
  add_library(sl_${name} SHARED ${ARGN})
  add_library(splatloom::${name} ALIAS sl_${name})
  string(REPLACE _ - file splatloom-${name})
  set_target_properties(sl_${name} PROPERTIES OUTPUT_NAME ${file} EXPORT_NAME ${name}
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  if(NOT SPLATLOOM_SANITIZE)
    target_link_options(sl_${name} PRIVATE LINKER:--no-undefined)
  endif()
endfunction()

include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/core/include)
add_compile_definitions(_GNU_SOURCE)

# Without contraction, every instruction set and machine rounds alike. Structs are often given
# their first fields only, with the rest zero.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wconversion -Wshadow
                    -Wno-missing-field-initializers $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes>
                    $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>)
add_link_options(LINKER:--as-needed)
if(SPLATLOOM_WERROR)
  add_compile_options(-Werror)
endif()
if(SPLATLOOM_FUZZ)
  set(SPLATLOOM_SANITIZE address,undefined,float-cast-overflow,fuzzer-no-link)
endif()
if(SPLATLOOM_SANITIZE)
  add_compile_options(-fsanitize=${SPLATLOOM_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -UNDEBUG)
  add_link_options(-fsanitize=${SPLATLOOM_SANITIZE})
endif()
