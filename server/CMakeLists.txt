pkg_check_modules(libuv REQUIRED IMPORTED_TARGET GLOBAL libuv)
find_package(Threads REQUIRED)
pkg_check_modules(libjwt REQUIRED IMPORTED_TARGET GLOBAL libjwt)
pkg_check_modules(openssl REQUIRED IMPORTED_TARGET GLOBAL openssl>=3)
pkg_check_modules(libnats REQUIRED IMPORTED_TARGET GLOBAL libnats)

# The daemon's logic, which needs no socket and no clock.
file(GLOB logic CONFIGURE_DEPENDS access/*.c hosting/*.c recording/*.c session/*.c support/*.c)
add_library(oa_server STATIC config.c settings.c ${logic})
target_include_directories(oa_server PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(oa_server PUBLIC oa_host oa_stream Threads::Threads PkgConfig::openssl)

# Nor does the cluster's, apart from its way to NATS. A mirror is the SDK's replica.
file(GLOB_RECURSE cluster CONFIGURE_DEPENDS cluster/*.c)
file(GLOB nats CONFIGURE_DEPENDS cluster/nats/*.c)
list(REMOVE_ITEM cluster ${nats})
add_library(oa_cluster STATIC ${cluster})
target_include_directories(oa_cluster PRIVATE ../client-sdk/src)
target_link_libraries(oa_cluster PUBLIC oa_server overanim::client)

# Debian 12 has llhttp only as C sources.
pkg_check_modules(llhttp QUIET IMPORTED_TARGET GLOBAL libllhttp)
if(llhttp_FOUND)
    add_library(oa_llhttp ALIAS PkgConfig::llhttp)
else()
    find_path(OA_LLHTTP_SOURCES llhttp.c PATHS /usr/share/llhttp REQUIRED)
    find_path(OA_LLHTTP_INCLUDE llhttp.h PATHS /usr/share/include/llhttp REQUIRED)
    add_library(oa_llhttp STATIC ${OA_LLHTTP_SOURCES}/api.c ${OA_LLHTTP_SOURCES}/http.c ${OA_LLHTTP_SOURCES}/llhttp.c)
    target_include_directories(oa_llhttp SYSTEM PUBLIC ${OA_LLHTTP_INCLUDE})
    target_compile_options(oa_llhttp PRIVATE -w)
endif()
find_library(OA_WSLAY wslay REQUIRED)

# Nor does HTTP. A program that links it defines oad_embedded_files.
file(GLOB http CONFIGURE_DEPENDS http/*.c)
add_library(oa_http STATIC ${http})
target_link_libraries(oa_http PUBLIC oa_server oa_llhttp PRIVATE ${OA_WSLAY})

# The whole daemon but for its cluster.
file(GLOB transport CONFIGURE_DEPENDS transport/*.c)
add_library(oa_daemon OBJECT main.c flags.c ${transport})
target_link_libraries(oa_daemon PUBLIC oa_http PkgConfig::libuv)

add_executable(overanimd ${nats})
target_link_libraries(overanimd PRIVATE oa_daemon oa_cluster PkgConfig::libnats)

include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
set(inspector ${PROJECT_SOURCE_DIR}/build/inspector) # scripts/web.sh makes it.
if(EXISTS ${inspector}/index.html)
    oa_embed_files(overanimd ${inspector})
else()
    oa_embed_files(overanimd http/placeholder)
endif()

# Without it, the daemon makes a system call for each write.
pkg_check_modules(liburing IMPORTED_TARGET liburing>=2.2)
if(liburing_FOUND)
    target_compile_definitions(oa_daemon PRIVATE OA_HAVE_IO_URING)
    target_link_libraries(oa_daemon PUBLIC PkgConfig::liburing)
endif()
