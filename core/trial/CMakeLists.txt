kernelab_library(trial USES sweep jit device record plugin)
kernelab_embed(kernelab_trial toolbox.cu)
# GCC 12 sees uninitialised members in the alternatives that a moved Operation does not hold.
set_source_files_properties(buffer.cpp checks.cpp program.cpp reference.cpp toolbox.cpp values.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
