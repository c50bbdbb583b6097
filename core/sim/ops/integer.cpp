// Integer arithmetic.
#include <algorithm>
#include <limits>

#include "sim/ops/lanewise.hpp"

namespace kernelab::sim {
namespace {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

// The low bits of these do not depend on the sign, or on higher bits; so they also serve 16-bit types.
template <class U>
U add(U a, U b) {
    return a + b;
}
template <class U>
U subtract(U a, U b) {
    return a - b;
}
template <class U>
U negate(U a) {
    return -a;
}
template <class U>
U multiply(U a, U b) {
    return a * b;
}
template <class U>
U multiply_add(U a, U b, U c) {
    return a * b + c;
}

template <class T>
uint64_t multiply_wide(T a, T b) {
    return static_cast<uint64_t>(a) * static_cast<uint64_t>(b);
}
template <class T>
uint32_t multiply_high(T a, T b) {
    return multiply_wide(a, b) >> 32;
}
template <class T>
T minimum(T a, T b) {
    return std::min(a, b);
}
template <class T>
T maximum(T a, T b) {
    return std::max(a, b);
}

Int128 value_of(Type type, uint64_t bits) {
    return type.is_signed() ? Int128{static_cast<int64_t>(type.extend(bits))} : Int128{type.extend(bits)};
}

uint64_t saturated(Int128 value) {
    return std::clamp<Int128>(value, std::numeric_limits<int32_t>::min(), std::numeric_limits<int32_t>::max());
}

enum Part : uint32_t { low, high, wide };

uint64_t product(const Instruction& instruction, const Inputs& in) {
    const Type type = instruction.type;
    const Uint128 full = static_cast<Uint128>(value_of(type, in.a)) * static_cast<Uint128>(value_of(type, in.b));
    return instruction.mode == high ? full >> type.bits : full;
}

Type take_integer_type(Decoder& decoder) {
    const Type type = decoder.instruction.type = decoder.take_type();
    decoder.require(type.is_integer() && type.bits >= 16);
    return type;
}

/// The flag is the last input and, for .cc, the second output. After a subtraction it is the borrow's complement,
/// as on hardware.
template <bool Subtracts, bool Multiplies>
void run_with_carry(Warp& warp, const Instruction& instruction, Mask lanes) {
    const Type bits{Type::unsigned_integer, instruction.type.bits};
    Lanes<uint64_t> sums = {}, carries = {};
    for (const int lane : each_lane(lanes)) {
        const auto in = [&](int k) { return warp.get(instruction.input(k), lane); };
        const uint64_t a = Multiplies ? product(instruction, {in(0), in(1)}) : in(0), b = in(Multiplies ? 2 : 1);
        const Uint128 sum = Uint128{bits.extend(a)} + bits.extend(Subtracts ? ~b : b) + in(instruction.inputs() - 1);
        sums[lane] = sum;
        carries[lane] = sum >> bits.bits;
    }
    warp.set(instruction.operands[0], lanes, sums);
    if (instruction.outputs == 2) warp.set(instruction.operands[1], lanes, carries);
}

template <bool Subtracts, bool Multiplies>
void decode_with_carry(Decoder& decoder) {
    const Type type = take_integer_type(decoder);
    if (Multiplies) decoder.instruction.mode = decoder.take_one({"lo", "hi"});
    decoder.output(type);
    if (decoder.take("cc")) decoder.add_output(decoder.function.carry_flag());
    for (int k = 0; k < (Multiplies ? 3 : 2); ++k) decoder.input(type);
    decoder.add_input(decoder.name().ends_with('c') ? decoder.function.carry_flag()
                                                    : decoder.constant(Subtracts, pred));
    decoder.instruction.run = run_with_carry<Subtracts, Multiplies>;
}

template <bool Subtracts>
void decode_sum(Decoder& decoder) {
    if (decoder.has("cc")) return decode_with_carry<Subtracts, false>(decoder);
    const Type type = take_integer_type(decoder);
    decoder.operands(type, {type, type});
    if (type == s32 && decoder.take("sat")) {
        use_scalar(decoder.instruction, [](const Instruction&, const Inputs& in) {
            return saturated(value_of(s32, in.a) + (Subtracts ? -1 : 1) * value_of(s32, in.b));
        });
    } else if (Subtracts) {
        decoder.instruction.run = type.bits == 64 ? vectorised<subtract<uint64_t>>() : vectorised<subtract<uint32_t>>();
    } else {
        decoder.instruction.run = type.bits == 64 ? vectorised<add<uint64_t>>() : vectorised<add<uint32_t>>();
    }
}

/// Takes the operands of mul or mad, and sets them up the compact way.
Type decode_product(Decoder& decoder, bool adds) {
    Instruction& instruction = decoder.instruction;
    const Type type = take_integer_type(decoder);
    instruction.mode = decoder.take_one({"lo", "hi", "wide"});
    decoder.require(instruction.mode != wide || type.bits < 64);
    const Type result = instruction.mode == wide ? type.doubled() : type;
    decoder.operands(result, {type, type});
    if (adds) decoder.input(result);
    instruction.spread = Spread::masking;
    instruction.saturate = adds && type == s32 && instruction.mode == high && decoder.take("sat");
    use_scalar(instruction, [](const Instruction& self, const Inputs& in) {
        return self.saturate ? saturated(value_of(s32, product(self, in)) + value_of(s32, in.c))
                             : product(self, in) + in.c;
    });
    return type;
}

void decode_mul(Decoder& decoder) {
    const Type type = decode_product(decoder, false);
    Handler& run = decoder.instruction.run;
    const uint32_t part = decoder.instruction.mode;
    if (part == low) run = type.bits == 64 ? vectorised<multiply<uint64_t>>() : vectorised<multiply<uint32_t>>();
    if (type == s32 && part != low)
        run = part == high ? vectorised<multiply_high<int32_t>>() : vectorised<multiply_wide<int32_t>>();
    if (type == u32 && part != low)
        run = part == high ? vectorised<multiply_high<uint32_t>>() : vectorised<multiply_wide<uint32_t>>();
}

void decode_mad(Decoder& decoder) {
    if (decoder.has("cc")) return decode_with_carry<false, true>(decoder);
    const Type type = decode_product(decoder, true);
    if (decoder.instruction.mode != low) return;
    decoder.instruction.run =
        type.bits == 64 ? vectorised<multiply_add<uint64_t>>() : vectorised<multiply_add<uint32_t>>();
}

uint64_t product24(const Instruction& instruction, const Inputs& in) {
    const Type narrow{instruction.type.kind, 24};
    return (narrow.extend(in.a) * narrow.extend(in.b) >> (instruction.mode == high ? 16 : 0)) + in.c;
}

// PTX leaves division by zero open. These are the results of NVIDIA's hardware.
uint64_t quotient(const Instruction& instruction, const Inputs& in) {
    const uint64_t a = instruction.type.extend(in.a), b = instruction.type.extend(in.b);
    if (b == 0) return ~uint64_t{0};
    if (!instruction.type.is_signed()) return a / b;
    return b == ~uint64_t{0} ? -a : static_cast<int64_t>(a) / static_cast<int64_t>(b);
}

uint64_t modulus(const Instruction& instruction, const Inputs& in) {
    return instruction.type.extend(in.b) == 0 ? ~uint64_t{0} : in.a - quotient(instruction, in) * in.b;
}

uint64_t distance(const Instruction& instruction, const Inputs& in) {
    const Int128 difference = value_of(instruction.type, in.a) - value_of(instruction.type, in.b);
    return (difference < 0 ? -difference : difference) + in.c;
}

template <int Count, Scalar Function>
void decode_plain(Decoder& decoder) {
    const Type type = take_integer_type(decoder);
    decoder.output(type);
    for (int k = 0; k < Count; ++k) decoder.input(type);
    use_scalar(decoder.instruction, Function);
}

template <int Count>
void decode_product24(Decoder& decoder) {
    decoder.instruction.mode = decoder.take_one({"lo", "hi"});
    decode_plain<Count, product24>(decoder);
}

template <bool Greatest>
uint64_t extreme(const Instruction& instruction, const Inputs& in) {
    return (value_of(instruction.type, in.a) < value_of(instruction.type, in.b)) == Greatest ? in.b : in.a;
}

template <bool Greatest>
void decode_extreme(Decoder& decoder) {
    decode_plain<2, extreme<Greatest>>(decoder);
    Instruction& instruction = decoder.instruction;
    if (instruction.type == s32) instruction.run = vectorised < Greatest ? maximum<int32_t> : minimum < int32_t >> ();
    if (instruction.type == u32) instruction.run = vectorised < Greatest ? maximum<uint32_t> : minimum < uint32_t >> ();
}

void decode_neg(Decoder& decoder) {
    const Type type = take_integer_type(decoder);
    decoder.operands(type, {type});
    decoder.instruction.run = type.bits == 64 ? vectorised<negate<uint64_t>>() : vectorised<negate<uint32_t>>();
}

/// dp4a multiplies four bytes by four bytes, and dp2a two halves by the low or high two bytes.
template <int Pieces>
void decode_dot_product(Decoder& decoder) {
    decoder.instruction.mode = Pieces == 2 ? decoder.take_one({"lo", "hi"}) : low;
    decoder.instruction.type = {decoder.take_type().kind, 32 / Pieces};
    decoder.instruction.source_type = {decoder.take_type().kind, 8};
    decoder.operands(b32, {b32, b32, b32});
    use_scalar(decoder.instruction, [](const Instruction& self, const Inputs& in) {
        uint64_t sum = in.c;
        for (int k = 0; k < Pieces; ++k) {
            sum +=
                self.type.extend(in.a >> k * self.type.bits) * self.source_type.extend(in.b >> 8 * (k + 2 * self.mode));
        }
        return sum;
    });
}

/// The one kind of video instruction that CUDA's intrinsics still use, without its selectors.
template <int Pieces>
void decode_packed_distance(Decoder& decoder) {
    decoder.require(decoder.take("u32") && decoder.take("u32") && decoder.take("u32"));
    decoder.instruction.mode = decoder.take("add");
    decoder.operands(u32, {u32, u32, u32});
    use_scalar(decoder.instruction, [](const Instruction& self, const Inputs& in) {
        constexpr Type piece{Type::unsigned_integer, 32 / Pieces};
        uint64_t result = self.mode != 0 ? in.c : 0;
        for (int shift = 0; shift < 32; shift += piece.bits) {
            const uint64_t a = piece.extend(in.a >> shift), b = piece.extend(in.b >> shift);
            result += (std::max(a, b) - std::min(a, b)) << (self.mode != 0 ? 0 : shift);
        }
        return result;
    });
}

constexpr Opcode opcodes[] = {
    {"add", decode_sum<false>},
    {"sub", decode_sum<true>},
    {"mul", decode_mul},
    {"mad", decode_mad},
    {"div", decode_plain<2, quotient>},
    {"rem", decode_plain<2, modulus>},
    {"min", decode_extreme<false>},
    {"max", decode_extreme<true>},
    {"neg", decode_neg},
    {"abs", decode_plain<1, distance>},
    {"sad", decode_plain<3, distance>},
    {"mul24", decode_product24<2>},
    {"mad24", decode_product24<3>},
    {"addc", decode_with_carry<false, false>},
    {"subc", decode_with_carry<true, false>},
    {"madc", decode_with_carry<false, true>},
    {"dp4a", decode_dot_product<4>},
    {"dp2a", decode_dot_product<2>},
    {"vabsdiff2", decode_packed_distance<2>},
    {"vabsdiff4", decode_packed_distance<4>},
};

}  // namespace

Opcodes integer_opcodes() { return opcodes; }

}  // namespace kernelab::sim
