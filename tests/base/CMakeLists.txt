kernelab_tests(USES base)
