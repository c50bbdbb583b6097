kernelab_tests(USES runner cli)
