kernelab_reporter(junit)
