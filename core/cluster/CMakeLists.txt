kernelab_library(cluster USES runner)
