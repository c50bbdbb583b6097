kernelab_reporter(csv)
