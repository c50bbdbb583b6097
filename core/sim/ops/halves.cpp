// Arithmetic on f16 and bf16, alone or in pairs. It is done in f64, where products are exact, and rounded once.
#include <cmath>

#include "sim/ops/float_format.hpp"
#include "sim/ops/lanewise.hpp"

namespace kernelab::sim {
namespace {

using Operation = double (*)(double a, double b, double c, bool keeps_nan);

double add(double a, double b, double /*c*/, bool /*keeps_nan*/) { return sum_to_odd(a, b); }
double subtract(double a, double b, double /*c*/, bool /*keeps_nan*/) { return sum_to_odd(a, -b); }
double multiply(double a, double b, double /*c*/, bool /*keeps_nan*/) { return a * b; }
double fused(double a, double b, double c, bool /*keeps_nan*/) { return sum_to_odd(a * b, c); }
double negate(double a, double /*b*/, double /*c*/, bool /*keeps_nan*/) { return -a; }
double absolute(double a, double /*b*/, double /*c*/, bool /*keeps_nan*/) { return std::abs(a); }
double minimum(double a, double b, double /*c*/, bool keeps_nan) { return float_extreme(a, b, false, keeps_nan); }
double maximum(double a, double b, double /*c*/, bool keeps_nan) { return float_extreme(a, b, true, keeps_nan); }
double power_of_two(double a, double /*b*/, double /*c*/, bool /*keeps_nan*/) { return std::exp2(a); }
double hyperbolic_tangent(double a, double /*b*/, double /*c*/, bool /*keeps_nan*/) { return std::tanh(a); }

template <Operation Function>
uint64_t compute(const Instruction& self, const Inputs& in) {
    const Type element = self.type.element();
    uint64_t result = 0;
    for (int shift = 0; shift < 16 * self.type.count; shift += 16) {
        const auto value = [&](uint64_t bits) {
            return float_value(element, self.ftz ? flush_subnormal(element, bits >> shift) : bits >> shift);
        };
        result |= finish_float(self, element, Function(value(in.a), value(in.b), value(in.c), self.mode != 0)) << shift;
    }
    return result;
}

template <int Count, Operation Function>
void decode(Decoder& decoder) {
    Instruction& instruction = decoder.instruction;
    const Type type = instruction.type = decoder.take_type();
    decoder.ignore({"rn", "approx"});
    instruction.ftz = decoder.take("ftz");
    instruction.saturate = decoder.take("sat");
    instruction.relu = decoder.take("relu");
    instruction.mode = decoder.take("NaN");
    decoder.output(type);
    for (int k = 0; k < Count; ++k) decoder.input(type);
    use_scalar(instruction, compute<Function>);
}

constexpr Opcode opcodes[] = {
    {"add", decode<2, add>},          {"sub", decode<2, subtract>},
    {"mul", decode<2, multiply>},     {"fma", decode<3, fused>},
    {"neg", decode<1, negate>},       {"abs", decode<1, absolute>},
    {"min", decode<2, minimum>},      {"max", decode<2, maximum>},
    {"ex2", decode<1, power_of_two>}, {"tanh", decode<1, hyperbolic_tangent>},
};

}  // namespace

Opcodes half_opcodes() { return opcodes; }

}  // namespace kernelab::sim
