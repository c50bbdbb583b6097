kernelab_library(config USES expr PRIVATE deps::toml)
