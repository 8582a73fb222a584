# The host-side codec, which the daemon and the CLI share: text <-> message <-> core types.
pkg_check_modules(protobuf_c REQUIRED IMPORTED_TARGET GLOBAL libprotobuf-c)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET GLOBAL yaml-0.1)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET GLOBAL jansson)

set(generated_root ${PROJECT_BINARY_DIR}/generated/protobuf-c)
string(REPLACE ${CMAKE_CURRENT_SOURCE_DIR} ${generated_root} stems "${OA_SCHEMA_FILES}")
list(TRANSFORM stems REPLACE "\\.proto$" ".pb-c.c" OUTPUT_VARIABLE generated)
list(TRANSFORM stems REPLACE "\\.proto$" ".pb-c.h" OUTPUT_VARIABLE generated_headers)
add_custom_command(
    OUTPUT ${generated} ${generated_headers}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${generated_root}
    COMMAND ${OA_PROTOC} -I${CMAKE_CURRENT_SOURCE_DIR} --c_out=${generated_root} ${OA_SCHEMA_FILES}
    DEPENDS ${OA_SCHEMA_FILES}
    VERBATIM)
set_source_files_properties(${generated} PROPERTIES COMPILE_OPTIONS -w)

file(GLOB sources CONFIGURE_DEPENDS host/*.c)
add_library(oa_host STATIC ${sources} ${generated} ${generated_headers})
target_include_directories(oa_host PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(oa_host SYSTEM PUBLIC ${generated_root})
target_link_libraries(oa_host PUBLIC oa_common PkgConfig::protobuf_c PkgConfig::yaml PkgConfig::jansson)
