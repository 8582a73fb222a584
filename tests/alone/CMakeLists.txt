# The daemon, linked without server/cluster and without NATS. tests/e2e/test_layers.py runs it.
if(TARGET oa_daemon)
    add_executable(overanimd-alone no_cluster.c)
    target_link_libraries(overanimd-alone PRIVATE oa_daemon)
    oa_embed_files(overanimd-alone ${PROJECT_SOURCE_DIR}/server/http/placeholder)
    set_target_properties(overanimd-alone PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endif()
