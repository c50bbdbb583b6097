// Arithmetic on f32 and f64. The approximate instructions are computed to full precision, which is within their
// stated error but need not give the hardware's last bits.
#include <cmath>
#include <limits>

#include "sim/ops/float_format.hpp"
#include "sim/ops/lanewise.hpp"

namespace kernelab::sim {
namespace {

// Each operation is a struct, so that one name serves both types.
struct Add {
    static constexpr int inputs = 2;
    template <class T>
    static T of(T a, T b, T /*c*/) {
        return a + b;
    }
};
struct Subtract {
    static constexpr int inputs = 2;
    template <class T>
    static T of(T a, T b, T /*c*/) {
        return a - b;
    }
};
struct Multiply {
    static constexpr int inputs = 2;
    template <class T>
    static T of(T a, T b, T /*c*/) {
        return a * b;
    }
};
struct Fused {
    static constexpr int inputs = 3;
    template <class T>
    static T of(T a, T b, T c) {
        return std::fma(a, b, c);
    }
};
struct Divide {
    static constexpr int inputs = 2;
    template <class T>
    static T of(T a, T b, T /*c*/) {
        return a / b;
    }
};
struct Reciprocal {
    static constexpr int inputs = 1;
    template <class T>
    static T of(T a, T /*b*/, T /*c*/) {
        return 1 / a;
    }
};
struct Root {
    static constexpr int inputs = 1;
    template <class T>
    static T of(T a, T /*b*/, T /*c*/) {
        return std::sqrt(a);
    }
};
struct InverseRoot {
    static constexpr int inputs = 1;
    template <class T>
    static T of(T a, T /*b*/, T /*c*/) {
        return static_cast<T>(1 / std::sqrt(double{a}));
    }
};

template <class T>
T flushed(T value, bool ftz) {
    return ftz && std::abs(value) < std::numeric_limits<T>::min() ? std::copysign(T{0}, value) : value;
}

template <class T>
T canonical(T value) {
    return sizeof(T) == 4 && std::isnan(value) ? from_bits<T>(canonical_nan(f32)) : value;
}

/// The NaN operand that wins in f64, or else the result.
template <class Operation>
double with_nan_operand(double a, double b, double c, double result) {
    if (Operation::inputs == 1) return result;
    if (std::is_same_v<Operation, Divide>) std::swap(a, b);
    const double winner = std::isnan(b) ? b : std::isnan(c) ? c : a;
    return std::isnan(winner) ? quieted(winner) : result;
}

template <class Operation, class T>
T compute(bool ftz, T a, T b = 0, T c = 0) {
    a = flushed(a, ftz);
    b = flushed(b, ftz);
    c = flushed(c, ftz);
    T result = Operation::of(a, b, c);
    if constexpr (std::is_same_v<Operation, Multiply> || std::is_same_v<Operation, Fused> ||
                  std::is_same_v<Operation, Divide>) {
        // A result that became normal only by rounding as coarsely as a subnormal does is flushed too.
        const bool is_tiny = ftz && std::abs(Operation::of(2 * a, b, 2 * c)) < 2 * std::numeric_limits<T>::min();
        result = is_tiny ? std::copysign(T{0}, result) : result;
    }
    if constexpr (sizeof(T) == 8) result = with_nan_operand<Operation>(a, b, c, result);
    return canonical(flushed(result, ftz));
}

template <class Operation, bool Ftz, class... T>
auto compute_plain(T... inputs) -> std::common_type_t<T...> {
    return compute<Operation>(Ftz, inputs...);
}

template <class Operation, class T, bool Ftz>
Handler plain_handler() {
    if constexpr (Operation::inputs == 1) return vectorised<compute_plain<Operation, Ftz, T>>();
    if constexpr (Operation::inputs == 2) return vectorised<compute_plain<Operation, Ftz, T, T>>();
    if constexpr (Operation::inputs == 3) return vectorised<compute_plain<Operation, Ftz, T, T, T>>();
}

template <class Operation, class T>
uint64_t compute_any(const Instruction& self, const Inputs& in) {
    const T result = compute<Operation>(self.ftz, from_bits<T>(in.a), from_bits<T>(in.b), from_bits<T>(in.c));
    return to_bits(!self.saturate ? result : result > 0 ? std::min(result, T{1}) : T{0});
}

Type take_operands(Decoder& decoder, int inputs) {
    const Type type = decoder.instruction.type = decoder.take_type();
    decoder.require(type == f32 || type == f64);
    decoder.instruction.ftz = decoder.take("ftz");
    decoder.output(type);
    for (int k = 0; k < inputs; ++k) decoder.input(type);
    return type;
}

template <class Operation>
void decode_arithmetic(Decoder& decoder) {
    Instruction& instruction = decoder.instruction;
    const bool is_single = take_operands(decoder, Operation::inputs) == f32;
    decoder.take_rounding();
    instruction.saturate = decoder.take("sat");
    if (instruction.rounding != Rounding::nearest || instruction.saturate || (instruction.ftz && !is_single)) {
        use_rounded_scalar(instruction, is_single ? compute_any<Operation, float> : compute_any<Operation, double>);
    } else if (is_single) {
        instruction.run =
            instruction.ftz ? plain_handler<Operation, float, true>() : plain_handler<Operation, float, false>();
    } else {
        instruction.run = plain_handler<Operation, double, false>();
    }
}

/// The f64 seeds that libdevice refines use only the upper word, of both the input and the result.
template <class Operation>
uint64_t upper_word_only(const Instruction& /*self*/, const Inputs& in) {
    const double result = compute<Operation>(true, from_bits<double>(in.a >> 32 << 32));
    return (std::isnan(result) ? canonical_nan(f64) : to_bits(result)) >> 32 << 32;
}

template <class Operation>
void decode_root_or_reciprocal(Decoder& decoder) {
    const bool is_approximate = decoder.take("approx");
    decode_arithmetic<Operation>(decoder);
    Instruction& instruction = decoder.instruction;
    if (is_approximate && instruction.ftz && instruction.type == f64)
        use_scalar(instruction, upper_word_only<Operation>);
}

void decode_div(Decoder& decoder) {
    const bool is_approximate = decoder.take("approx");
    decoder.take("full");
    decode_arithmetic<Divide>(decoder);
    if (!is_approximate) return;
    decoder.require(decoder.instruction.type == f32);
    // It multiplies by the reciprocal, which is flushed to zero for a huge divisor.
    use_scalar(decoder.instruction, [](const Instruction& self, const Inputs& in) -> uint64_t {
        const auto a = from_bits<float>(in.a), b = from_bits<float>(in.b);
        return to_bits(
            compute<Divide>(self.ftz, a, std::abs(b) > 0x1p126F ? b * std::numeric_limits<float>::infinity() : b));
    });
}

double input(const Instruction& self, uint64_t bits) {
    return float_value(self.type, self.ftz ? flush_subnormal(self.type, bits) : bits);
}

void decode_function(Decoder& decoder) {
    decoder.require(take_operands(decoder, 1) == f32 && decoder.take("approx"));
    const std::string_view name = decoder.name();
    decoder.instruction.mode = name == "sin" ? 0 : name == "cos" ? 1 : name == "ex2" ? 2 : name == "lg2" ? 3 : 4;
    use_scalar(decoder.instruction, [](const Instruction& self, const Inputs& in) -> uint64_t {
        static constexpr std::array<float (*)(float), 5> functions = {sinf, cosf, exp2f, log2f, tanhf};
        return to_bits(canonical(flushed(functions[self.mode](flushed(from_bits<float>(in.a), self.ftz)), self.ftz)));
    });
}

template <bool Greatest>
float extreme(float a, float b) {
    const uint32_t of_equals = Greatest ? to_bits(a) & to_bits(b) : to_bits(a) | to_bits(b);  // Tells -0 from +0.
    return canonical(a == b ? from_bits<float>(of_equals) : std::isnan(b) || (Greatest ? a > b : a < b) ? a : b);
}

template <bool Greatest>
void decode_extreme(Decoder& decoder) {
    Instruction& instruction = decoder.instruction;
    take_operands(decoder, 2);
    instruction.mode = decoder.take("NaN");
    use_scalar(instruction, [](const Instruction& self, const Inputs& in) {
        return finish_float(self, self.type,
                            float_extreme(input(self, in.a), input(self, in.b), Greatest, self.mode != 0));
    });
    if (instruction.type == f32 && !instruction.ftz && instruction.mode == 0)
        instruction.run = vectorised<extreme<Greatest>>();
}

template <class T, bool Negates>
T change_sign(T a) {
    if (sizeof(T) == 8 && std::isnan(a)) return quieted(a);
    return canonical(Negates ? -a : std::abs(a));
}

template <bool Negates>
void decode_sign(Decoder& decoder) {
    const bool is_single = take_operands(decoder, 1) == f32;
    decoder.instruction.run =
        is_single ? vectorised<change_sign<float, Negates>>() : vectorised<change_sign<double, Negates>>();
    if (!decoder.instruction.ftz) return;
    use_scalar(decoder.instruction, [](const Instruction& self, const Inputs& in) {
        return finish_float(self, self.type, change_sign<double, Negates>(input(self, in.a)));
    });
}

void decode_copysign(Decoder& decoder) {
    take_operands(decoder, 2);
    use_scalar(decoder.instruction, [](const Instruction& self, const Inputs& in) {
        return (in.a & sign_bit(self.type)) | (in.b & ~sign_bit(self.type));
    });
}

void decode_testp(Decoder& decoder) {
    decoder.instruction.mode = decoder.take_one({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
    decoder.operands(pred, {decoder.instruction.type = decoder.take_type()});
    use_scalar(decoder.instruction, [](const Instruction& self, const Inputs& in) -> uint64_t {
        const double value = float_value(self.type, in.a);
        const bool is_finite = std::isfinite(value), is_nan = std::isnan(value);
        const bool is_subnormal = value != 0 && float_value(self.type, flush_subnormal(self.type, in.a)) == 0;
        // In PTX, zero is normal.
        return std::array{
            is_finite, std::isinf(value), !is_nan, is_nan, is_finite && !is_subnormal, is_subnormal}[self.mode];
    });
}

constexpr Opcode opcodes[] = {
    {"fma", decode_arithmetic<Fused>},
    {"mad", decode_arithmetic<Fused>},
    {"add", decode_arithmetic<Add>},
    {"sub", decode_arithmetic<Subtract>},
    {"mul", decode_arithmetic<Multiply>},
    {"div", decode_div},
    {"rcp", decode_root_or_reciprocal<Reciprocal>},
    {"sqrt", decode_root_or_reciprocal<Root>},
    {"rsqrt", decode_root_or_reciprocal<InverseRoot>},
    {"sin", decode_function},
    {"cos", decode_function},
    {"ex2", decode_function},
    {"lg2", decode_function},
    {"tanh", decode_function},
    {"min", decode_extreme<false>},
    {"max", decode_extreme<true>},
    {"abs", decode_sign<false>},
    {"neg", decode_sign<true>},
    {"copysign", decode_copysign},
    {"testp", decode_testp},
};

}  // namespace

Opcodes float_opcodes() { return opcodes; }

}  // namespace kernelab::sim
