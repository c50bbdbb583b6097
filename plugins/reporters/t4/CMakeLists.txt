kernelab_reporter(t4)
