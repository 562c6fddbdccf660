# sl_embed(TARGET FILE...) lets the target include "NAME.EXT.h", which defines the string NAME_EXT:
# the file's text, with each #include "FILE" line replaced by that file. The text itself is left
# beside the header.

if(CMAKE_SCRIPT_MODE_FILE)
  get_filename_component(folder "${INPUT}" DIRECTORY)
  get_filename_component(name "${INPUT}" NAME)
  file(READ "${INPUT}" text)
  while(text MATCHES "#include \"([^\"]+)\"\n")
    set(line "${CMAKE_MATCH_0}")
    file(READ "${folder}/${CMAKE_MATCH_1}" included)
    string(REPLACE "${line}" "${included}" text "${text}")
  endwhile()
  file(WRITE "${OUTPUT}" "${text}")
  string(HEX "${text}" hex)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  string(MAKE_C_IDENTIFIER "${name}" symbol)
  file(WRITE "${OUTPUT}.h" "static const char ${symbol}[] = \"${escaped}\";\n")
  return()
endif()

function(sl_embed target)
  set(folder ${PROJECT_BINARY_DIR}/embedded/${target})
  foreach(input IN LISTS ARGN)
    get_filename_component(name ${input} NAME)
    get_filename_component(source_folder ${input} DIRECTORY)
    file(GLOB includes ${source_folder}/*.glsl)
    add_custom_command(
      OUTPUT ${folder}/${name}.h
      COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DOUTPUT=${folder}/${name} -P
              ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${input} ${includes} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      VERBATIM)
    target_sources(${target} PRIVATE ${folder}/${name}.h)
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()
