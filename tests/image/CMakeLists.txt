if(TARGET oa_server AND TARGET oa_test_suite)
    oa_add_suite(image oa_cluster oa_test_play)
    target_compile_definitions(test-image PRIVATE IMAGE_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}")
endif()
