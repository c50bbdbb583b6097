kernelab_tests(USES device)
target_link_libraries(test_device PRIVATE deps::cuda_headers)
