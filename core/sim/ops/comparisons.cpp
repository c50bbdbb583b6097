// Comparison and selection.
#include "sim/ops/float_format.hpp"
#include "sim/ops/lanewise.hpp"

namespace kernelab::sim {
namespace {

// Instruction::mode has a bit for each outcome that makes the comparison true, and above them the way in which the
// result is combined with a further predicate.
enum : uint32_t { less = 1, equal = 2, greater = 4, unordered = 8, with_and = 0, with_or = 16, with_xor = 32 };

constexpr Mask all_if(uint32_t condition) { return condition != 0 ? all_lanes : 0; }

template <class A, class B>
Mask compare_lanes(uint32_t mode, A a, B b) {
    const Mask is_less = lanes_where([&](int lane) { return a(lane) < b(lane); });
    const Mask is_equal = lanes_where([&](int lane) { return a(lane) == b(lane); });
    Mask is_greater = ~(is_less | is_equal);
    if constexpr (std::is_floating_point_v<decltype(a(0))>)
        is_greater = lanes_where([&](int lane) { return a(lane) > b(lane); });
    return (is_less & all_if(mode & less)) | (is_equal & all_if(mode & equal)) | (is_greater & all_if(mode & greater)) |
           (~(is_less | is_equal | is_greater) & all_if(mode & unordered));
}

/// Any type. `half` picks one of a pair.
Mask compare_any(Warp& warp, const Instruction& instruction, int half) {
    const Type type = instruction.source_type.element();
    std::array<Lanes<uint64_t>, 2> bits;
    for (int k = 0; k < 2; ++k) warp.get(instruction.input(k), bits[k]);
    if (!type.is_float()) {
        const auto key = [&](int k) {
            return [&, k](int lane) { return type.extend(bits[k][lane]) ^ uint64_t { type.is_signed() } << 63; };
        };
        return compare_lanes(instruction.mode, key(0), key(1));
    }
    std::array<Lanes<double>, 2> values;
    for (int k = 0; k < 2; ++k) {
        for (int lane = 0; lane < warp_size; ++lane) {
            const uint64_t element = bits[k][lane] >> 16 * half;
            values[k][lane] = float_value(type, instruction.ftz ? flush_subnormal(type, element) : element);
        }
    }
    return compare_lanes(
        instruction.mode, [&](int lane) { return values[0][lane]; }, [&](int lane) { return values[1][lane]; });
}

Mask combine(Warp& warp, const Instruction& instruction, Mask result) {
    const Mask other = warp.predicate(instruction.input(2));
    return (instruction.mode & with_or) != 0    ? result | other
           : (instruction.mode & with_xor) != 0 ? result ^ other
                                                : result & other;
}

void set_predicates(Warp& warp, const Instruction& instruction, Mask lanes, Mask first, Mask second) {
    first = combine(warp, instruction, first);
    second = combine(warp, instruction, second);
    warp.set_predicate(instruction.operands[0], lanes, first);
    warp.set_predicate(instruction.operands[1], lanes, second);
}

template <class T>
void run_setp(Warp& warp, const Instruction& instruction, Mask lanes) {
    const auto reader = [&](int k) {
        return [values = warp.values<Word<T>>(instruction.input(k))](int lane) { return from_bits<T>(values[lane]); };
    };
    const Mask result = compare_lanes(instruction.mode, reader(0), reader(1));
    set_predicates(warp, instruction, lanes, result, ~result);
}

void run_any_setp(Warp& warp, const Instruction& instruction, Mask lanes) {
    const Mask result = compare_any(warp, instruction, 0);
    set_predicates(warp, instruction, lanes, result,
                   instruction.source_type.count == 2 ? compare_any(warp, instruction, 1) : ~result);
}

void run_set(Warp& warp, const Instruction& instruction, Mask lanes) {
    const Type type = instruction.type;
    const int halves = instruction.source_type.count;
    const uint64_t truth = type.is_float() ? round_to_float(type.element(), 1, Rounding::nearest)
                           : halves == 2   ? 0xffff
                                           : all_lanes;
    Lanes<uint64_t> results = {};
    for (int half = 0; half < halves; ++half) {
        for (const int lane : each_lane(combine(warp, instruction, compare_any(warp, instruction, half))))
            results[lane] |= truth << 16 * half;
    }
    warp.set(instruction.operands[0], lanes, results);
}

/// Everything after the outputs.
Type decode_comparison(Decoder& decoder) {
    static constexpr uint32_t orders[] = {equal, less | greater, less, less | equal, greater, greater | equal};
    Instruction& instruction = decoder.instruction;
    Type type = decoder.take_type();
    if (const auto order = decoder.take_any({"eq", "ne", "lt", "le", "gt", "ge"})) {
        instruction.mode = orders[*order];
    } else if (const auto loose = decoder.take_any({"equ", "neu", "ltu", "leu", "gtu", "geu"})) {
        instruction.mode = orders[*loose] | unordered;
    } else if (const auto without_sign = decoder.take_any({"lo", "ls", "hi", "hs"})) {
        instruction.mode = orders[2 + *without_sign];
        type.kind = Type::unsigned_integer;
    } else {
        instruction.mode = decoder.take_one({"num", "nan"}) == 0 ? less | equal | greater : unordered;
    }
    decoder.require(type.bits >= 16);
    instruction.source_type = type;
    instruction.ftz = decoder.take("ftz");
    decoder.input(type);
    decoder.input(type);
    const std::optional<uint32_t> logic = decoder.take_any({"and", "or", "xor"});
    instruction.mode |= std::array{with_and, with_or, with_xor}[logic.value_or(0)];
    decoder.add_input(logic ? decoder.value(decoder.next(), pred) : decoder.constant(1, pred));
    return type;
}

void decode_setp(Decoder& decoder) {
    decoder.output_pair(pred, pred);
    const Type type = decode_comparison(decoder);
    Handler& run = decoder.instruction.run = run_any_setp;
    if (type == f32 && !decoder.instruction.ftz) run = tuned<run_setp<float>>();
    if (type == f64) run = tuned<run_setp<double>>();
    if (!type.is_integer()) return;
    if (type.bits == 32) run = type.is_signed() ? tuned<run_setp<int32_t>>() : tuned<run_setp<uint32_t>>();
    if (type.bits == 64) run = type.is_signed() ? tuned<run_setp<int64_t>>() : tuned<run_setp<uint64_t>>();
}

void decode_set(Decoder& decoder) {
    decoder.output(decoder.instruction.type = decoder.take_type());
    decode_comparison(decoder);
    decoder.instruction.run = run_set;
}

template <class U>
void run_selp(Warp& warp, const Instruction& instruction, Mask lanes) {
    const U *a = warp.values<U>(instruction.operands[1]), *b = warp.values<U>(instruction.operands[2]);
    const Mask first = warp.predicate(instruction.operands[3]);
    assign_lanes(warp.values<U>(instruction.operands[0]), lanes, [=](int lane) {
        const U chosen = -static_cast<U>((first & lane_bits[lane]) != 0);
        return (a[lane] & chosen) | (b[lane] & ~chosen);
    });
}

void decode_selp(Decoder& decoder) {
    const Type type = decoder.take_type();
    decoder.operands(type, {type, type, pred});
    decoder.require(type != pred);
    decoder.instruction.spread = Spread::select;
    decoder.instruction.run = type.bits == 64 ? tuned<run_selp<uint64_t>>() : tuned<run_selp<uint32_t>>();
}

void decode_slct(Decoder& decoder) {
    const Type type = decoder.take_type(), tested = decoder.instruction.source_type = decoder.take_type();
    decoder.require(tested == s32 || tested == f32);
    decoder.instruction.ftz = decoder.take("ftz");
    decoder.operands(type, {type, type, tested});
    use_scalar(decoder.instruction, [](const Instruction& self, const Inputs& in) {
        if (self.source_type == s32) return from_bits<int32_t>(in.c) >= 0 ? in.a : in.b;
        return from_bits<float>(self.ftz ? flush_subnormal(f32, in.c) : in.c) >= 0 ? in.a : in.b;
    });
}

constexpr Opcode opcodes[] = {{"setp", decode_setp}, {"selp", decode_selp}, {"set", decode_set}, {"slct", decode_slct}};

}  // namespace

Opcodes comparison_opcodes() { return opcodes; }

}  // namespace kernelab::sim
