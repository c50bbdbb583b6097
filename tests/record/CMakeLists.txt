kernelab_tests(USES record)
