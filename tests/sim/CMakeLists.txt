kernelab_tests(USES sim jit)
