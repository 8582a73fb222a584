# Builds a folder's files into the daemon, which serves them over HTTP.

# oa_embed_files(<target> <folder> [<target that fills the folder>...])
# The folder is read at each build, so it may be another step's output. A later call replaces an earlier one's folder.
function(oa_embed_files target folder)
    if(NOT TARGET ${target}-files)
        set(source ${CMAKE_CURRENT_BINARY_DIR}/${target}-files.c)
        add_custom_target(${target}-files
            COMMAND ${CMAKE_COMMAND} -DFOLDER=$<TARGET_PROPERTY:${target}-files,OA_FOLDER> -DSOURCE=${source}
                    -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
            BYPRODUCTS ${source} COMMENT "Checking the files to embed in ${target}" VERBATIM)
        target_sources(${target} PRIVATE ${source})
    endif()
    get_filename_component(folder ${folder} ABSOLUTE)
    set_target_properties(${target}-files PROPERTIES OA_FOLDER ${folder})
    if(ARGN)
        add_dependencies(${target}-files ${ARGN})
    endif()
endfunction()

if(NOT CMAKE_SCRIPT_MODE_FILE)
    return()
endif()

# As a script, this writes SOURCE from the files in FOLDER, unless its first line shows that they are the same.
file(GLOB_RECURSE names RELATIVE ${FOLDER} ${FOLDER}/*)
file(SHA256 ${CMAKE_SCRIPT_MODE_FILE} stamp)
foreach(name IN LISTS names)
    file(SHA256 ${FOLDER}/${name} hash)
    string(SHA256 stamp "${stamp}${name}${hash}")
endforeach()
if(EXISTS ${SOURCE})
    file(STRINGS ${SOURCE} first_line LIMIT_COUNT 1)
    if(first_line STREQUAL "// ${stamp}")
        return()
    endif()
endif()

file(WRITE ${SOURCE}.part "// ${stamp}\n#include \"http/exchange.h\"\n"
                          "#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n"
                          "const oad_embedded_file oad_embedded_files[] = {\n")
foreach(name IN LISTS names)
    file(SIZE ${FOLDER}/${name} size)
    file(READ ${FOLDER}/${name} hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
    file(APPEND ${SOURCE}.part "{\"${name}\", (const unsigned char *)\"${bytes}\", ${size}},\n")
endforeach()
file(APPEND ${SOURCE}.part "{0}};\n")
file(RENAME ${SOURCE}.part ${SOURCE})
