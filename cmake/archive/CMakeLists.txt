# Builds the SDK from its source archive, as overanim::client and overanim::client-shared. README.txt does it by hand.
cmake_minimum_required(VERSION 3.22)
project(overanim VERSION @VERSION@ LANGUAGES C)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
include(cmake/Options.cmake)
include(cmake/Library.cmake)

file(GLOB sources src/*/*.c)
add_library(oa_objects OBJECT ${sources})
target_include_directories(oa_objects PRIVATE include src)
oa_compile_as_library(oa_objects ${PROJECT_SOURCE_DIR}/src)
oa_add_x86_kernels(oa_objects src/kernels/x86)
oa_add_tls(oa_objects tls)
oa_add_libraries(client OBJECTS $<TARGET_OBJECTS:oa_objects> INCLUDE include LINK ${tls} $<$<BOOL:${WIN32}>:ws2_32>)
