kernelab_library(plugin USES abi base PRIVATE deps::boost_dll)
set_source_files_properties(library.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
