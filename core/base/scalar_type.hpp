#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kernelab {

/// The element types of buffers and the types of scalar parameters.
enum class ScalarType { i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32, f64, boolean };

size_t size_of(ScalarType type);
constexpr bool is_float(ScalarType type) { return type >= ScalarType::f16 && type <= ScalarType::f64; }
constexpr bool is_signed_integer(ScalarType type) { return type <= ScalarType::i64; }

/// "f32", and "float".
std::string_view to_string(ScalarType type);
std::string_view c_name(ScalarType type);

/// Takes our names and their C, CUDA and NumPy spellings: "f32", "float", "float32", "unsigned long", "__half".
std::optional<ScalarType> parse_scalar_type(std::string_view name);
std::vector<std::string> scalar_type_names();

/// A scalar, or one of CUDA's vectors of them.
struct VectorType {
    ScalarType scalar;
    int lanes = 1;

    bool operator==(const VectorType&) const = default;
};

/// Takes what parse_scalar_type does, and "float4", "uchar3", "__half2" and the like.
std::optional<VectorType> parse_vector_type(std::string_view name);

/// Whether an integer type can hold the value.
bool holds(ScalarType type, int64_t value);

/// The type's bits for a value, in the low bytes. Floats round to nearest even.
uint64_t float_bits(ScalarType type, double value);

/// The value that the low bytes stand for.
double to_double(ScalarType type, uint64_t bits);
/// The same as text, with every digit of an integer and as many of a float as tell it from its neighbours.
std::string format_bits(ScalarType type, uint64_t bits);

}  // namespace kernelab
