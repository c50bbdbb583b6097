kernelab_reporter(exec)
