pkg_check_modules(HWY REQUIRED IMPORTED_TARGET libhwy-contrib libhwy)

add_executable(splatloom-bench kernels.c main.c mosaic.c peers.c planning.c source.c vqsort.cc)
target_link_libraries(splatloom-bench PRIVATE splatloom sl_base sl_cglm PkgConfig::HWY)
sl_kernel(splatloom-bench sweep.c)
add_dependencies(splatloom-bench sl_plugins)
set_source_files_properties(peers.c PROPERTIES COMPILE_OPTIONS -march=native)

add_library(sorting-slowed MODULE slowed.c)
target_link_libraries(sorting-slowed PRIVATE sl_sorter m)
set_target_properties(sorting-slowed PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
