foreach(name bench check scaffold schema)
  sl_test(${name})
endforeach()
target_link_libraries(test_check PRIVATE sl_samples)

add_test(NAME tutorial COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tutorial)
set_tests_properties(tutorial PROPERTIES TIMEOUT 600
  ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${CMAKE_RUNTIME_OUTPUT_DIRECTORY})

# This holds the templates to the project's warnings, and gives scripts/lint their flags.
file(GLOB templates ${PROJECT_SOURCE_DIR}/templates/*.c)
add_library(sl_templates OBJECT ${templates})
