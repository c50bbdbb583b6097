kernelab_tests()
