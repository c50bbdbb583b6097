kernelab_reporter(best)
