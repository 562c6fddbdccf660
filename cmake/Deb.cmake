# `cpack` in the build folder makes one .deb of all that is installed.

if(CPACK_TEMPORARY_DIRECTORY)
  # CPack runs this part on the staged files, to give them the form that Debian's policy asks for.
  set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)
  set(documents ${share}/doc/splatloom)
  file(READ ${CMAKE_CURRENT_LIST_DIR}/../packaging/copyright copyright)
  file(READ ${documents}/LICENSE licence)
  string(REGEX MATCH "Permission is.*[^\n]" terms "${licence}")
  string(REPLACE "\n\n" "\n.\n" terms "${terms}")
  string(REPLACE "\n" "\n " terms "${terms}")
  file(WRITE ${documents}/copyright "${copyright} ${terms}\n")
  file(COPY_FILE ${documents}/CHANGELOG.md ${documents}/changelog)
  file(GLOB manuals ${share}/man/man1/*)
  execute_process(COMMAND gzip -9n ${documents}/changelog ${manuals} COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND chmod -R u=rwX,go=rX ${CPACK_TEMPORARY_DIRECTORY}/usr COMMAND_ERROR_IS_FATAL ANY)
  return()
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_FILE})
set(CPACK_PACKAGE_CONTACT "The splatloom authors" CACHE STRING "The .deb's Maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "streams and draws Gaussian splat scenes within a memory budget")
set(CPACK_PACKAGE_DESCRIPTION "\
Every policy in splatloom is a plugin, and one command tells how two choices
differ on the same camera path. This package has the command, the libraries,
the bundled plugins, and the headers for writing more.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# CPack's own list of libraries would take in the plugins too.
set(control ${PROJECT_BINARY_DIR}/deb)
file(WRITE ${control}/triggers "activate-noawait ldconfig\n")
file(WRITE ${control}/shlibs "")
foreach(library splatloom splatloom-embed splatloom-gl-culler)
  file(APPEND ${control}/shlibs
       "lib${library} ${PROJECT_VERSION_MAJOR} splatloom (= ${PROJECT_VERSION})\n")
endforeach()
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${control}/shlibs ${control}/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

# What is opened at run time, and so is not seen by dpkg-shlibdeps: libcurl and its certificates,
# the GL library that GLFW loads, the drivers behind GLX and EGL, and the viewer's font.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libcurl4 (>= 7.87), ca-certificates, libgl1, libegl-mesa0, libgl1-mesa-dri, fonts-dejavu-core")
# For building a plugin.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, make, gcc | c-compiler, libc6-dev | libc-dev")

include(CPack)
