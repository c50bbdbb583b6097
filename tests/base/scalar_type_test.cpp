#include "base/scalar_type.hpp"

#include <doctest/doctest.h>

#include <cmath>

namespace kernelab {

TEST_CASE("types go by our names and by those of C, CUDA and NumPy") {
    for (const char* name : {"f32", "float", "float32", "np.float32"})
        CHECK(parse_scalar_type(name) == ScalarType::f32);
    CHECK(parse_scalar_type("unsigned long long") == ScalarType::u64);
    CHECK(parse_vector_type("uchar4") == VectorType{ScalarType::u8, 4});
    CHECK(parse_vector_type("__nv_bfloat162") == VectorType{ScalarType::bf16, 2});
    CHECK(parse_vector_type("int32") == VectorType{ScalarType::i32, 1});
    CHECK_FALSE(parse_vector_type("Sphere"));
}

TEST_CASE("every 16-bit float survives a round trip, and ties go to even") {
    for (const ScalarType type : {ScalarType::f16, ScalarType::bf16}) {
        int changed = 0;
        for (uint64_t bits = 0; bits < 0x10000; ++bits)
            changed += !std::isnan(to_double(type, bits)) && float_bits(type, to_double(type, bits)) != bits ? 1 : 0;
        CHECK(changed == 0);
    }
    CHECK(to_double(ScalarType::f16, 0x3c00) == 1);
    CHECK(float_bits(ScalarType::f16, 2049) == float_bits(ScalarType::f16, 2048));
    CHECK(float_bits(ScalarType::f16, 2051) == float_bits(ScalarType::f16, 2052));
    CHECK(float_bits(ScalarType::f16, 65520) == 0x7c00);
    CHECK(float_bits(ScalarType::bf16, -1.5) == 0xbfc0);
}

TEST_CASE("integer types know their range") {
    CHECK(holds(ScalarType::i32, -2147483648LL));
    CHECK_FALSE(holds(ScalarType::i32, 2147483648LL));
    CHECK_FALSE(holds(ScalarType::u64, -1));
    CHECK(format_bits(ScalarType::i8, 0xff) == "-1");
}

}  // namespace kernelab
