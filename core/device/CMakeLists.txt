kernelab_library(device USES base PRIVATE deps::cuda_headers)
