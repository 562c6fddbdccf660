# Defines splatloom::splatloom and splatloom::embed, for programs, and splatloom::plugin and
# splatloom::gl_culler, for plugins.
include(${CMAKE_CURRENT_LIST_DIR}/splatloom-targets.cmake)
