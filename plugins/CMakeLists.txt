add_custom_target(sl_plugins)

# sl_plugin(KIND NAME [LIBRARY...]) builds KIND/NAME.c into the target and file KIND-NAME.
function(sl_plugin kind name)
  add_library(${kind}-${name} MODULE ${kind}/${name}.c)
  target_link_libraries(${kind}-${name} PRIVATE ${ARGN} m)
  set_target_properties(${kind}-${name} PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/splatloom)
  add_dependencies(sl_plugins ${kind}-${name})
  install(TARGETS ${kind}-${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/splatloom)
endfunction()

# sl_kernel(TARGET FILE... [OPTIONS OPTION...]) compiles the files into the target once for each
# instruction set of simd/isa.h.
function(sl_kernel target)
  cmake_parse_arguments(kernel "" "" OPTIONS ${ARGN})
  set(isas portable)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND isas avx2 avx512)
  elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
    list(APPEND isas neon)
  endif()
  # The first processors with AVX2 lack prefetchw, and take it as doing nothing.
  set(avx2_flags -mavx2 -mbmi -mbmi2 -mfma -mpopcnt -mprfchw)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
  foreach(isa IN LISTS isas)
    add_library(${target}-${isa} OBJECT ${kernel_UNPARSED_ARGUMENTS})
    target_compile_definitions(${target}-${isa} PRIVATE SL_SIMD_HEADER="${isa}.h")
    target_compile_options(${target}-${isa} PRIVATE ${${isa}_flags} ${kernel_OPTIONS})
    target_link_libraries(${target} PRIVATE ${target}-${isa})
  endforeach()
endfunction()

set(shaders ${PROJECT_SOURCE_DIR}/shaders)

sl_plugin(eviction arc)
sl_plugin(eviction belady)
sl_plugin(eviction fifo)
sl_plugin(eviction lru)
sl_plugin(eviction random)
sl_plugin(eviction sieve)
sl_plugin(eviction distance-weighted)
sl_plugin(eviction view-aware sl_cglm)
target_sources(eviction-view-aware PRIVATE eviction/attention.c)

sl_plugin(prefetch none)
sl_plugin(prefetch motion sl_cglm)
target_sources(prefetch-motion PRIVATE prefetch/naming.c)

sl_plugin(culling none)
sl_plugin(culling gpu-compute sl_gpu)
sl_plugin(culling cpu-scalar)
sl_plugin(culling cpu-simd)
sl_kernel(culling-cpu-simd culling/cull_kernel.c)

add_library(sl_sorter STATIC sorting/sorter.c)
sl_kernel(sl_sorter sorting/radix_kernel.c)
sl_plugin(sorting gpu-radix sl_gpu)
sl_embed(sorting-gpu-radix ${shaders}/sort_keys.comp ${shaders}/sort_changed.comp)
sl_plugin(sorting qsort)
sl_plugin(sorting radix sl_sorter)
sl_plugin(sorting counting sl_sorter)
sl_plugin(sorting incremental sl_sorter)

sl_plugin(raster none)
sl_plugin(raster cpu-tiles)
# No counter depends on how a picture is rounded, so this kernel may fuse multiplies and adds.
sl_kernel(raster-cpu-tiles raster/tiles/blend.c raster/tiles/deal.c raster/tiles/hidden.c
          raster/tiles/panel.c raster/tiles/project.c OPTIONS -ffp-contract=fast)
sl_plugin(raster gl-instanced sl_gpu)
sl_embed(raster-gl-instanced ${shaders}/quads.comp ${shaders}/quads.vert ${shaders}/quads.frag)
sl_plugin(raster gl-tiles sl_gpu)
sl_embed(raster-gl-tiles ${shaders}/tiles_project.comp ${shaders}/tiles_count.comp
         ${shaders}/tiles_pair.comp ${shaders}/tiles_start.comp ${shaders}/tiles_blend.comp)

sl_plugin(adapter 3d-tiles sl_formats)
sl_plugin(adapter files sl_formats)
sl_plugin(adapter loom sl_formats)
sl_plugin(adapter streamed-sog sl_formats)
sl_plugin(adapter synthetic sl_formats)
