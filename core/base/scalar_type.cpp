#include "base/scalar_type.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "base/format.hpp"
#include "base/text.hpp"

namespace kernelab {
namespace {

struct Description {
    std::string_view name;
    size_t size;
    std::string_view spellings;     ///< Separated by commas; the C name comes first.
    std::string_view vector_stems;  ///< What CUDA puts before the lane count.
};

constexpr std::array<Description, 13> descriptions = {{
    {"i8", 1, "signed char,char,int8_t,int8", "char"},
    {"i16", 2, "short,short int,signed short,int16_t,int16", "short"},
    {"i32", 4, "int,signed,signed int,int32_t,int32", "int"},
    {"i64", 8, "long long,long,long int,long long int,int64_t,int64,ptrdiff_t", "long,longlong"},
    {"u8", 1, "unsigned char,uchar,uint8_t,uint8", "uchar"},
    {"u16", 2, "unsigned short,unsigned short int,ushort,uint16_t,uint16", "ushort"},
    {"u32", 4, "unsigned int,unsigned,uint,uint32_t,uint32", "uint"},
    {"u64", 8, "unsigned long long,unsigned long,unsigned long int,unsigned long long int,ulong,uint64_t,uint64,size_t",
     "ulong,ulonglong"},
    {"f16", 2, "__half,half,float16,fp16", "__half,half"},
    {"bf16", 2, "__nv_bfloat16,nv_bfloat16,bfloat16", "__nv_bfloat16,nv_bfloat16"},
    {"f32", 4, "float,float32,single,fp32", "float"},
    {"f64", 8, "double,float64,fp64", "double"},
    {"bool", 1, "bool,bool_", ""},
}};

const Description& describe(ScalarType type) { return descriptions.at(static_cast<size_t>(type)); }

bool lists(std::string_view list, std::string_view word) {
    const std::vector<std::string> words = split(list, ',');
    return !word.empty() && std::find(words.begin(), words.end(), word) != words.end();
}

/// The two 16-bit formats differ only in how they share 15 bits between exponent and fraction.
struct SmallFloat {
    explicit SmallFloat(ScalarType type)
        : fraction_bits(type == ScalarType::f16 ? 10 : 7),
          infinity(0x7fff >> fraction_bits << fraction_bits),
          least_exponent(2 - (1 << (14 - fraction_bits))) {}

    uint64_t encode(double value) const {
        if (std::isnan(value)) return 0x7fff;
        const uint64_t sign = std::signbit(value) ? 0x8000 : 0;
        if (std::isinf(value)) return sign | infinity;
        const int exponent = value == 0 ? least_exponent : std::max(std::ilogb(value), least_exponent);
        const auto steps = static_cast<uint64_t>(std::nearbyint(std::ldexp(std::abs(value), fraction_bits - exponent)));
        // The leading one of a normal number carries into the exponent field, as does rounding up.
        return sign | std::min((static_cast<uint64_t>(exponent - least_exponent) << fraction_bits) + steps, infinity);
    }

    double decode(uint64_t bits) const {
        const uint64_t magnitude = bits & 0x7fff;
        const uint64_t scale = std::max<uint64_t>(magnitude >> fraction_bits, 1) - 1;
        double value = std::ldexp(static_cast<double>(magnitude - (scale << fraction_bits)),
                                  static_cast<int>(scale) + least_exponent - fraction_bits);
        if (magnitude >= infinity) value = magnitude == infinity ? INFINITY : NAN;
        return (bits & 0x8000) != 0 ? -value : value;
    }

    int fraction_bits;
    uint64_t infinity;
    int least_exponent;
};

int64_t sign_extended(ScalarType type, uint64_t bits) {
    const size_t unused = 64 - 8 * size_of(type);
    return static_cast<int64_t>(bits << unused) >> unused;
}

uint64_t zero_extended(ScalarType type, uint64_t bits) { return bits & (~uint64_t{0} >> (64 - 8 * size_of(type))); }

}  // namespace

size_t size_of(ScalarType type) { return describe(type).size; }

std::string_view to_string(ScalarType type) { return describe(type).name; }

std::string_view c_name(ScalarType type) {
    const std::string_view spellings = describe(type).spellings;
    return spellings.substr(0, spellings.find(','));
}

std::optional<ScalarType> parse_scalar_type(std::string_view name) {
    name = trim(name);
    for (const std::string_view prefix : {"std::", "np.", "numpy.", "torch."})
        if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
    for (size_t index = 0; index < descriptions.size(); ++index)
        if (descriptions[index].name == name || lists(descriptions[index].spellings, name))
            return static_cast<ScalarType>(index);
    return std::nullopt;
}

std::vector<std::string> scalar_type_names() {
    std::vector<std::string> names;
    names.reserve(descriptions.size());
    for (const Description& description : descriptions) names.emplace_back(description.name);
    return names;
}

std::optional<VectorType> parse_vector_type(std::string_view name) {
    if (const auto scalar = parse_scalar_type(name)) return VectorType{*scalar};
    if (name.ends_with("_16a") || name.ends_with("_32a")) name.remove_suffix(4);
    if (name.empty() || name.back() < '1' || name.back() > '4') return std::nullopt;
    for (size_t index = 0; index < descriptions.size(); ++index)
        if (lists(descriptions[index].vector_stems, name.substr(0, name.size() - 1)))
            return VectorType{static_cast<ScalarType>(index), name.back() - '0'};
    return std::nullopt;
}

bool holds(ScalarType type, int64_t value) {
    if (type == ScalarType::boolean) return value == 0 || value == 1;
    if (is_signed_integer(type)) return sign_extended(type, value) == value;
    return value >= 0 && zero_extended(type, value) == static_cast<uint64_t>(value);
}

uint64_t float_bits(ScalarType type, double value) {
    if (type == ScalarType::f64) return std::bit_cast<uint64_t>(value);
    if (type == ScalarType::f32) return std::bit_cast<uint32_t>(static_cast<float>(value));
    return SmallFloat(type).encode(value);
}

double to_double(ScalarType type, uint64_t bits) {
    if (type == ScalarType::f64) return std::bit_cast<double>(bits);
    if (type == ScalarType::f32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
    if (is_float(type)) return SmallFloat(type).decode(bits);
    if (is_signed_integer(type)) return static_cast<double>(sign_extended(type, bits));
    return static_cast<double>(zero_extended(type, bits));
}

std::string format_bits(ScalarType type, uint64_t bits) {
    if (type == ScalarType::f64) return formatted("{}", to_double(type, bits));
    if (is_float(type)) return formatted("{}", static_cast<float>(to_double(type, bits)));
    if (is_signed_integer(type)) return formatted("{}", sign_extended(type, bits));
    return formatted("{}", zero_extended(type, bits));
}

}  // namespace kernelab
