# Each public header compiles alone, as C11 and as C++17, under more warnings than we use.
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/core/include/splatloom/*.h)
set(strict -fsyntax-only -I${PROJECT_SOURCE_DIR}/core/include -Werror -Wall -Wextra -Wpedantic
           -Wconversion -Wsign-conversion -Wshadow -Wcast-qual -Wundef -Wformat=2)
add_test(NAME headers_c COMMAND ${CMAKE_C_COMPILER} -std=c11 ${strict} -Wstrict-prototypes -xc ${headers})
add_test(NAME headers_cxx COMMAND ${CMAKE_CXX_COMPILER} -std=c++17 ${strict} -xc++ ${headers})

# scripts/test-install builds the examples as users do. Here they get our warnings and sanitizers.
set(examples ${PROJECT_SOURCE_DIR}/examples)
function(sl_example_plugin source library)
  get_filename_component(name ${source} DIRECTORY)
  add_library(${name} MODULE ${examples}/${source})
  target_link_libraries(${name} PRIVATE ${library})
  set_target_properties(${name} PROPERTIES PREFIX "" CXX_STANDARD 20
                                           LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
sl_example_plugin(small-cpu/small-cpu.c splatloom::plugin)
sl_example_plugin(small-compute/small-compute.c splatloom::gl_culler)
sl_example_plugin(lru2-cpp/lru2.cc splatloom::plugin)
add_library(embed-glfw OBJECT ${examples}/embed-glfw/main.c)

sl_test(embed gl_state.c)
target_link_libraries(test_embed PRIVATE splatloom::embed sl_gl_spy PkgConfig::EGL)

sl_test(examples)
target_link_libraries(test_examples PRIVATE splatloom::gl_culler)
target_compile_definitions(test_examples PRIVATE SL_TEST_EXAMPLES="${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(test_examples small-cpu small-compute lru2-cpp)
