kernelab_tests(USES config)
