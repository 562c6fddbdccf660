pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(X11 REQUIRED IMPORTED_TARGET x11)

add_library(sl_test STATIC support/command.c support/kernels.c support/reference.c support/row.c
                           support/session.c support/splats.c support/test.c)
target_link_libraries(sl_test PUBLIC sl_app sl_formats PkgConfig::CMOCKA)
target_compile_definitions(sl_test PUBLIC
  SL_TEST_BIN="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
  SL_TEST_PLUGINS="${CMAKE_CURRENT_BINARY_DIR}/plugins"
  SL_TEST_REFUSED="${CMAKE_CURRENT_BINARY_DIR}/refused"
  SL_TEST_SOURCE="${PROJECT_SOURCE_DIR}")

add_library(sl_gl_spy STATIC support/gl_spy.c)
target_link_libraries(sl_gl_spy PUBLIC sl_test sl_gpu)

function(sl_test_plugin name source folder)
  add_library(${name} MODULE plugins/${source})
  target_compile_definitions(${name} PRIVATE ${ARGN})
  target_link_libraries(${name} PRIVATE Threads::Threads m)
  set_target_properties(${name} PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/${folder})
endfunction()

sl_test_plugin(adapter-row row.c plugins)
foreach(kind eviction prefetch culling sorting)
  string(TOUPPER SL_${kind} constant)
  sl_test_plugin(${kind}-rogue rogue.c plugins ROGUE_KIND=${constant})
endforeach()
foreach(kind adapter prefetch culling raster)
  string(TOUPPER SL_${kind} constant)
  sl_test_plugin(${kind}-puppet puppet.c plugins PUPPET_KIND=${constant})
endforeach()
sl_test_plugin(future rogue.c refused ROGUE_KIND=SL_EVICTION ROGUE_ABI=999)

# sl_test(NAME [SOURCE...]) builds test_NAME.c of the calling folder into the test NAME.
function(sl_test name)
  set(folder ${PROJECT_BINARY_DIR}/tests)
  add_executable(test_${name} test_${name}.c ${ARGN})
  target_link_libraries(test_${name} PRIVATE sl_test)
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder})
  add_test(NAME ${name} COMMAND test_${name})
  # With one cache, llvmpipe compiles a shader once for all the tests.
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
    ENVIRONMENT MESA_SHADER_CACHE_DIR=${folder}/shader-cache)
endfunction()

foreach(name async audit bad_input camera_path combinations culling formats frames gl_device gl_es
             gl_kernels gl_rasters http levels lists loom nginx out_of_memory page pipeline points
             raster readers real_scenes residency run scenario simulation soak sog sorting tiles tileset
             view)
  sl_test(${name})
endforeach()
target_sources(test_simulation PRIVATE simulation/rules.c simulation/world.c)
foreach(name frames gl_device gl_es)
  target_link_libraries(test_${name} PRIVATE sl_gl_spy)
endforeach()
add_library(sl_servers STATIC support/remote.c support/server.c)
target_link_libraries(sl_servers PUBLIC sl_samples)
target_link_libraries(test_http PRIVATE sl_servers)
target_link_libraries(test_nginx PRIVATE sl_servers)
target_sources(test_view PRIVATE support/desktop.c)
target_link_libraries(test_view PRIVATE sl_servers PkgConfig::X11)

# arm/ is a project of its own. This gives scripts/lint the flags for its source.
add_library(sl_arm_test OBJECT EXCLUDE_FROM_ALL arm/test_kernels.c)
target_link_libraries(sl_arm_test PRIVATE sl_test)

add_library(sl_samples STATIC samples/gltf.c samples/ply.c samples/records.c samples/samples.c
                              samples/sog.c samples/tileset.c fuzz/targets.c)
target_link_libraries(sl_samples PUBLIC sl_test PRIVATE PkgConfig::BASE64 PkgConfig::DEFLATE
                      PkgConfig::WEBP PkgConfig::XXHASH PkgConfig::ZIP PkgConfig::ZSTD)
foreach(name camera_path out_of_memory readers sog tileset)
  target_link_libraries(test_${name} PRIVATE sl_samples)
endforeach()

# Without SPLATLOOM_FUZZ it is only compiled, so that it stays in step.
add_library(sl_fuzz_main OBJECT fuzz/main.c)
target_link_libraries(sl_fuzz_main PUBLIC sl_samples)
if(SPLATLOOM_FUZZ)
  add_executable(fuzz)
  target_link_libraries(fuzz PRIVATE sl_fuzz_main)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzz sl_plugins)
endif()

foreach(folder experiments packaging policies report sdk)
  add_subdirectory(${folder})
endforeach()
