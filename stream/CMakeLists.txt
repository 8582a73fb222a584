# Views and the frame encoder, which the daemon and the SDK's relay share.
file(GLOB sources CONFIGURE_DEPENDS src/stream/*.c)
add_library(oa_stream_objects OBJECT ${sources} ${OA_GENERATED}/schema/messages.c)
target_include_directories(oa_stream_objects PUBLIC include src ../core/include ../core/src)
oa_compile_as_library(oa_stream_objects ${PROJECT_SOURCE_DIR}/core/src)

add_library(oa_stream STATIC $<TARGET_OBJECTS:oa_stream_objects>)
target_include_directories(oa_stream PUBLIC include src)
target_link_libraries(oa_stream PUBLIC oa_core_internal)
