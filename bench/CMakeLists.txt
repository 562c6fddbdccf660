pkg_check_modules(HWY REQUIRED IMPORTED_TARGET libhwy-contrib libhwy)

add_executable(splatloom-bench bench.c peers.c vqsort.cc whole_pool.c)
target_link_libraries(splatloom-bench PRIVATE splatloom sl_base sl_cglm PkgConfig::HWY)
add_dependencies(splatloom-bench sl_plugins)
set_source_files_properties(peers.c PROPERTIES COMPILE_OPTIONS -march=native)
