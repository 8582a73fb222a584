if(TARGET oa_server)
    oa_add_suite(cluster oa_cluster)
endif()
