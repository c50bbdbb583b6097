kernelab_plugin(baseline device deps::cuda_headers)
