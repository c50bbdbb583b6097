# Every library is used in its header-only or static form, so that a built tree runs on a node that has only CUDA.
find_package(Threads REQUIRED)
find_package(CUDAToolkit 12.4 REQUIRED)

function(kernelab_header_library name header)
    find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
    add_library(deps::${name} INTERFACE IMPORTED GLOBAL)
    target_include_directories(deps::${name} INTERFACE ${${name}_INCLUDE_DIR})
endfunction()

# Falls back to the shared form where a distribution ships no other.
function(kernelab_static_library name header library)
    kernelab_header_library(${name} ${header})
    find_library(${name}_LIBRARY NAMES lib${library}.a ${library} REQUIRED)
    target_link_libraries(deps::${name} INTERFACE ${${name}_LIBRARY} ${ARGN})
endfunction()

kernelab_header_library(boost_dll boost/dll/shared_library.hpp)
target_compile_definitions(deps::boost_dll INTERFACE BOOST_DLL_USE_STD_FS)
target_link_libraries(deps::boost_dll INTERFACE ${CMAKE_DL_LIBS})
kernelab_header_library(cli11 CLI/CLI.hpp)
kernelab_header_library(fmt fmt/core.h)
kernelab_header_library(json nlohmann/json.hpp)
kernelab_header_library(toml toml++/toml.h)
kernelab_header_library(xxhash xxhash.h)
kernelab_static_library(sqlite sqlite3.h sqlite3 m Threads::Threads ${CMAKE_DL_LIBS})
kernelab_static_library(zlib zlib.h z)
kernelab_static_library(png png.h png16 deps::zlib)
if(KERNELAB_TESTS)
    kernelab_header_library(doctest doctest/doctest.h)
endif()

# Only the headers: NVRTC and the driver are loaded at run time.
add_library(deps::cuda_headers INTERFACE IMPORTED GLOBAL)
target_include_directories(deps::cuda_headers INTERFACE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(deps::cuda_headers INTERFACE ${CMAKE_DL_LIBS})
