if(TARGET oa_server)
    oa_add_suite(relay oa_cluster oa_test_play)
endif()
