# Defines splatloom::splatloom and splatloom::embed, for programs, and splatloom::plugin and
# splatloom::gl_culler, for plugins.

# Found through /lib, a link to /usr/lib, the targets would look for their headers in /include.
get_filename_component(splatloom_TARGETS ${CMAKE_CURRENT_LIST_DIR}/splatloom-targets.cmake REALPATH)
include(${splatloom_TARGETS})
