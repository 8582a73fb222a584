file(GLOB sources CONFIGURE_DEPENDS src/*/*.c)
if(OA_BUILD_JS)
    list(FILTER sources EXCLUDE REGEX "/src/net/[^/]*$")
endif()
add_library(oa_client_objects OBJECT ${sources})
target_include_directories(oa_client_objects PUBLIC include src)
target_link_libraries(oa_client_objects PUBLIC oa_stream_objects)
oa_compile_as_library(oa_client_objects ${PROJECT_SOURCE_DIR}/core/src)
if(OA_BUILD_JS)
    add_subdirectory(js)
    return()
endif()

oa_add_tls(oa_client_objects tls)

# The SDK has the core in it too, so that a game links just one library.
oa_add_libraries(client INCLUDE include ../stream/include ../core/include LINK ${tls} $<$<BOOL:${WIN32}>:ws2_32>
                 OBJECTS $<TARGET_OBJECTS:oa_client_objects> $<TARGET_OBJECTS:oa_stream_objects>
                         $<TARGET_OBJECTS:oa_core_objects>)
