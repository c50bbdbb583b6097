# Each NAME_fuzz.cpp is a libFuzzer target, fuzz_NAME, which links the core folders whose headers it includes.
# Under the `fuzz` preset it is a fuzzer (see scripts/fuzz). In any other build it is a test that replays
# data/NAME/: the seeds, and the inputs that once made it fail.
add_library(fuzz_replay STATIC replay.cpp)
target_link_libraries(fuzz_replay PRIVATE kernelab_base)
target_precompile_headers(fuzz_replay REUSE_FROM kernelab_base)

file(GLOB sources CONFIGURE_DEPENDS *_fuzz.cpp)
foreach(source IN LISTS sources)
    string(REGEX REPLACE ".*/(.*)_fuzz\\.cpp" "\\1" name ${source})
    file(STRINGS ${source} libraries REGEX "^#include \"[a-z]+/")
    list(TRANSFORM libraries REPLACE "^#include \"([a-z]+)/.*" "kernelab_\\1")
    add_executable(fuzz_${name} ${source})
    target_link_libraries(fuzz_${name} PRIVATE ${libraries})
    if(KERNELAB_FUZZ)
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    else()
        target_link_libraries(fuzz_${name} PRIVATE fuzz_replay)
        target_precompile_headers(fuzz_${name} REUSE_FROM kernelab_base)
        kernelab_add_test(fuzz.${name} COMMAND fuzz_${name} tests/fuzz/data/${name})
    endif()
endforeach()
