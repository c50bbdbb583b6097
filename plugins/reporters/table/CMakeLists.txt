kernelab_reporter(table)
