# What `cmake --install` puts where. Everything finds its neighbours by relative paths, so an
# installation can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(data_folder ${CMAKE_INSTALL_DATADIR}/cubekiln)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/cubekiln)

# Where CMake changes a search path on installing, it pads the built one with an empty entry, and
# the loader then takes libraries from the current folder. So one path serves both, in a build
# folder that is laid out like an installation.
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CONFIGURATION_TYPES
   AND NOT DEFINED CMAKE_BUILD_WITH_INSTALL_RPATH)
  set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
endif()

function(cubekiln_search_path target)
  set(folders ${ARGN} ${CMAKE_INSTALL_RPATH})
  set_target_properties(${target} PROPERTIES
    INSTALL_RPATH "${folders}" BUILD_WITH_INSTALL_RPATH "${CMAKE_BUILD_WITH_INSTALL_RPATH}")
endfunction()

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
cubekiln_search_path(cubekiln_program $ORIGIN/${bin_to_lib} $ORIGIN/../lib)
cubekiln_search_path(cubekiln)
cubekiln_search_path(cubekiln_idl)

install(TARGETS cubekiln cubekiln_program EXPORT cubekiln
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS cubekiln_idl DESTINATION ${CMAKE_INSTALL_LIBDIR})
if(CUBEKILN_HAS_FILES)
  cubekiln_search_path(cubekiln_gdal_io)
  cubekiln_search_path(cubekiln_gdal_plugin $ORIGIN/..)
  install(TARGETS cubekiln_gdal_io DESTINATION ${CMAKE_INSTALL_LIBDIR})
  install(TARGETS cubekiln_gdal_plugin DESTINATION ${CMAKE_INSTALL_LIBDIR}/gdalplugins)
endif()

install(DIRECTORY include/ TYPE INCLUDE)
install(DIRECTORY idl DESTINATION ${data_folder}
        FILES_MATCHING PATTERN *.pro PATTERN *.task PATTERN generated EXCLUDE)
# A user need not know which routines were generated, so they are installed among the others.
install(DIRECTORY idl/generated/ DESTINATION ${data_folder}/idl)
install(DIRECTORY examples DESTINATION ${data_folder} PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE TYPE DOC)

install(EXPORT cubekiln NAMESPACE cubekiln:: FILE cubekilnConfig.cmake
        DESTINATION ${package_folder})
write_basic_package_version_file(cubekilnConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/cubekilnConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/cubekiln.pc.in cubekiln.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/cubekiln.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
