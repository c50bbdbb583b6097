add_library(kernelab_abi INTERFACE)
target_include_directories(kernelab_abi INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                                                  $<INSTALL_INTERFACE:include>)
