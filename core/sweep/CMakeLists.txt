kernelab_library(sweep USES base HOT)
