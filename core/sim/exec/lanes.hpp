// Working on 32 lanes at once, in loops that the compiler vectorises.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "sim/decode/instruction.hpp"

namespace kernelab::sim {

template <class T>
using Lanes = std::array<T, warp_size>;

constexpr Mask lane_bit(int lane) { return Mask{1} << lane; }
/// Of at least one.
constexpr int first_lane(Mask lanes) { return __builtin_ctz(lanes); }
constexpr bool has_lane(Mask lanes, int lane) { return (lanes >> lane & 1) != 0; }

/// lane_bit() as a table, since SSE2 cannot shift each element by its own amount.
alignas(32) inline constexpr Lanes<Mask> lane_bits = [] {
    Lanes<Mask> bits{};
    for (int lane = 0; lane < warp_size; ++lane) bits[lane] = lane_bit(lane);
    return bits;
}();

/// for (const int lane : each_lane(mask))
struct each_lane {
    explicit each_lane(Mask lanes) : rest(lanes) {}

    each_lane begin() const { return *this; }
    static each_lane end() { return each_lane(0); }
    int operator*() const { return first_lane(rest); }
    void operator++() { rest &= rest - 1; }
    bool operator==(const each_lane&) const = default;

    Mask rest;
};

/// The lanes for which test(lane) holds. It is called for all 32.
template <class Test>
Mask lanes_where(Test test) {
    Mask lanes = 0;
    for (int lane = 0; lane < warp_size; ++lane) lanes |= lane_bits[lane] & -static_cast<Mask>(test(lane));
    return lanes;
}

// Tells GCC that a loop's rounds do not depend on each other, though its arrays may be one and the same.
#ifdef __clang__
#define KERNELAB_INDEPENDENT_LANES
#else
#define KERNELAB_INDEPENDENT_LANES _Pragma("GCC ivdep")
#endif

/// Sets to[lane] = value(lane) in some lanes. `value` is called for all 32, and may read to[lane] but no other.
template <class Word, class Value>
void assign_lanes(Word* to, Mask lanes, Value value) {
    if (lanes == all_lanes) {
        KERNELAB_INDEPENDENT_LANES
        for (int lane = 0; lane < warp_size; ++lane) to[lane] = value(lane);
        return;
    }
    KERNELAB_INDEPENDENT_LANES
    for (int lane = 0; lane < warp_size; ++lane) {
        const Word chosen = -static_cast<Word>((lanes & lane_bits[lane]) != 0);
        to[lane] = (static_cast<Word>(value(lane)) & chosen) | (to[lane] & ~chosen);
    }
}

template <class T>
T read_unaligned(const std::byte* from) {
    T value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

// A handler that matters for speed is compiled twice, so that the program uses AVX2 and FMA where they exist and
// still runs on any x86-64.
template <Handler Body>
[[gnu::flatten]] void portable(Warp& warp, const Instruction& instruction, Mask lanes) {
    Body(warp, instruction, lanes);
}

#ifdef __x86_64__
/// False also if KERNELAB_SIM_PORTABLE is set, which is how the tests reach the portable handlers.
bool use_avx2();

template <Handler Body>
[[gnu::target("avx2,fma,bmi,bmi2,popcnt"), gnu::flatten]] void with_avx2(Warp& warp, const Instruction& instruction,
                                                                         Mask lanes) {
    Body(warp, instruction, lanes);
}

template <Handler Body>
Handler tuned() {
    return use_avx2() ? with_avx2<Body> : portable<Body>;
}
#else
template <Handler Body>
Handler tuned() {
    return portable<Body>;
}
#endif

}  // namespace kernelab::sim
