kernelab_tests(USES expr)
