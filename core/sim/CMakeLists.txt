kernelab_library(sim USES device HOT)
# Results must have the GPU's bits, so the compiler may not fuse a product into a sum. The other two options let it
# vectorise square roots and selections.
target_compile_options(kernelab_sim PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math
                                            $<$<CONFIG:Release>:-ftree-vectorize -funroll-loops>)
# Each family of instructions has its own `add`, `minimum` and table of opcodes.
file(GLOB families ops/*.cpp)
set_source_files_properties(${families} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
