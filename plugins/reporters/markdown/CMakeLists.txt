kernelab_reporter(markdown)
