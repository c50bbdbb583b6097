kernelab_library(cli USES runner cluster PRIVATE deps::cli11)
# CLI11 is large, and parses a few words once.
set_source_files_properties(parser.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)

add_executable(kernelab main.cpp)
target_link_libraries(kernelab PRIVATE kernelab_cli)
add_dependencies(kernelab plugins)
