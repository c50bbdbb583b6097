kernelab_library(cuda USES device jit PRIVATE deps::cuda_headers)
kernelab_embed(kernelab_cuda instruments.cu)
