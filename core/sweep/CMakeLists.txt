kernelab_library(sweep USES config HOT)
