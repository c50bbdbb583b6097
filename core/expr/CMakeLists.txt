kernelab_library(expr USES base)
kernelab_embed(kernelab_expr elements.cuh)
kernelab_embed(kernelab_expr runtime.cuh)
