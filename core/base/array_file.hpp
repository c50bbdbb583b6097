// Arrays on disk: NumPy's .npy, and PNG pictures.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/scalar_type.hpp"

namespace kernelab {

/// An array in host memory: row-major and little-endian.
struct HostArray {
    ScalarType type = ScalarType::f32;
    std::vector<int64_t> shape;
    std::string bytes;
};

/// The type and shape alone, from the start of a .npy file; `bytes` stays empty. Throws Error, naming the cause.
HostArray parse_npy_header(std::string_view contents);

/// Reads format versions 1 to 3, in C or Fortran order and either byte order. Throws Error, naming the cause.
HostArray parse_npy(std::string_view contents);

/// NumPy has no bf16: it is widened to f32.
std::string to_npy(const HostArray& array);

/// Takes [height, width] (grey) and [height, width, 1 to 4] (grey, grey and alpha, RGB, RGBA) of u8, or of floats
/// from 0 to 1, and [height, width] of u32 (RGBA bytes). Throws Error for anything else.
std::string to_png(const HostArray& array);

}  // namespace kernelab
