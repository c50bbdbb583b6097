kernelab_tests(USES trial sim)
