# Defines splatloom::splatloom, for programs, and splatloom::plugin, for plugins.
include(${CMAKE_CURRENT_LIST_DIR}/splatloom-targets.cmake)
