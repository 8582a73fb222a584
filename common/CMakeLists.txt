# What the daemon and the CLI share that is not about the schema.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(oa_common STATIC ${sources})
target_include_directories(oa_common PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(oa_common PUBLIC _GNU_SOURCE)
target_link_libraries(oa_common PUBLIC oa_core_internal)
