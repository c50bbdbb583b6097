kernelab_plugin(baseline cublas deps::cuda_headers)
target_include_directories(baseline_cublas SYSTEM PRIVATE ${KERNELAB_CUBLAS_INCLUDE_DIR})
target_compile_definitions(baseline_cublas PRIVATE TOOLKIT_LIBRARY_FOLDER="${CUDAToolkit_LIBRARY_DIR}")
