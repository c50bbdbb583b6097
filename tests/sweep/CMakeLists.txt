kernelab_tests(USES sweep)
