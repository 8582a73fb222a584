oa_add_suite(rig oa_test_play)
