kernelab_library(runner USES trial cuda sim)
