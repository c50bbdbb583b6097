kernelab_library(record USES base)
