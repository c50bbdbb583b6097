kernelab_tests(USES jit)
