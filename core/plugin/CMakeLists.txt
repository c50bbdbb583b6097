kernelab_library(plugin USES abi record PRIVATE deps::boost_dll)
set_source_files_properties(library.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
