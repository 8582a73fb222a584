# The host-side codec, which the daemon and the CLI share: text <-> message <-> core types.
pkg_check_modules(protobuf_c REQUIRED IMPORTED_TARGET GLOBAL libprotobuf-c)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET GLOBAL yaml-0.1)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET GLOBAL jansson)

set(generated_root ${PROJECT_BINARY_DIR}/generated/protobuf-c)
oa_generate(generated INTO ${generated_root} SUFFIXES .pb-c.c .pb-c.h ARGUMENTS --c_out=${generated_root})
oa_generate(generated_image FILES ${OA_SCHEMA_ROOT}/overanim/image/v1/image.proto INTO ${generated_root}
            SUFFIXES .pb-c.c .pb-c.h ARGUMENTS --c_out=${generated_root})

file(GLOB sources CONFIGURE_DEPENDS host/*.c)
add_library(oa_host STATIC ${sources} ${generated} ${generated_image})
target_include_directories(oa_host PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(oa_host SYSTEM PUBLIC ${generated_root})
target_link_libraries(oa_host PUBLIC oa_common PkgConfig::protobuf_c PkgConfig::yaml PkgConfig::jansson)
