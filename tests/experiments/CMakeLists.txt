add_library(prefetch-mishap MODULE mishap.c)
set_target_properties(prefetch-mishap PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

foreach(name exports jobs verdicts experience)
  sl_test(${name})
endforeach()
target_link_libraries(test_verdicts PRIVATE sl_report)
target_compile_definitions(test_jobs PRIVATE MISHAP="$<TARGET_FILE:prefetch-mishap>")
add_dependencies(test_jobs prefetch-mishap)
