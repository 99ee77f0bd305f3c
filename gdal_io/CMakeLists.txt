# The file module. Its code is also a static library, for the tests and fuzzers of its parsers.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/module.cpp)
add_library(cubekiln_formats STATIC ${sources})
target_link_libraries(cubekiln_formats PUBLIC cubekiln_io cubekiln_atmosphere GDAL::GDAL
                      hdf5::hdf5 hdf5::hdf5_hl PRIVATE ${ISAL_LIBRARY} ${MINIZIP_LIBRARY} ZLIB::ZLIB)
target_include_directories(cubekiln_formats SYSTEM PRIVATE ${ISAL_INCLUDE_DIR} ${MINIZIP_INCLUDE_DIR})
target_precompile_headers(cubekiln_formats PRIVATE ${common_headers})
# Nearly all of this runs once for a file, and builds much faster with less optimisation.
list(FILTER sources EXCLUDE REGEX "/(raw|decoders|filters|no_data_marks|predictors)\\.cpp$")
set_property(SOURCE ${sources} APPEND PROPERTY COMPILE_OPTIONS $<$<NOT:$<CONFIG:Debug>>:-O1>)

add_library(cubekiln_gdal_io MODULE module.cpp)
target_link_libraries(cubekiln_gdal_io PRIVATE cubekiln_formats)
# nodelete: GDAL and HDF5 leave exit handlers and thread-local destructors behind.
target_link_options(cubekiln_gdal_io PRIVATE LINKER:-z,nodelete ${no_undefined_symbols}
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_dependencies(cubekiln cubekiln_gdal_io)
