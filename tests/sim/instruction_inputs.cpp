#include "sim/instruction_inputs.hpp"

#include <algorithm>

#include "base/hash.hpp"

namespace kernelab::testing {
namespace {

class Random {
  public:
    uint64_t operator()() { return mix_bits(++count_); }

  private:
    uint64_t count_ = 0;
};

struct Kind {
    const char* name;
    int bits;
    int fraction_bits = 0;  // Zero for integers.
    int count = 1;
};

constexpr Kind kinds[] = {{"h", 16},    {"r", 32},         {"l", 64},        {"n", 32},     {"p", 1},     {"e", 16, 10},
                          {"g", 16, 7}, {"ee", 16, 10, 2}, {"gg", 16, 7, 2}, {"f", 32, 23}, {"d", 64, 52}};

uint64_t low_bits(int count) { return ~uint64_t{0} >> (64 - count); }

std::vector<uint64_t> integer_edges(int bits) {
    std::vector<uint64_t> edges = {0, 1, 2, 3, 7, ~uint64_t{0}, ~uint64_t{1}, ~uint64_t{6}};
    for (const int power : {7, 8, 15, 16, 24, 31, 32, 53, 63}) {
        if (power >= bits) break;
        edges.insert(edges.end(), {low_bits(power), low_bits(power) + 1, low_bits(power) + 2});
    }
    return edges;
}

std::vector<uint64_t> float_edges(const Kind& kind) {
    const uint64_t unit = uint64_t{1} << kind.fraction_bits, sign = uint64_t{1} << (kind.bits - 1);
    const uint64_t infinity = sign - unit, one = infinity / 2 / unit * unit;
    const auto power = [&](uint64_t exponent) { return std::min(one + exponent * unit, infinity - unit); };
    std::vector<uint64_t> edges;
    // Subnormals, the ends of the range, ties at 0.5, 1.5 and 2.5, the limits of integers, and both kinds of NaN.
    for (const uint64_t magnitude :
         {uint64_t{0}, uint64_t{1}, unit - 1, unit, one - unit, one - 1, one, one + 1, one + unit / 2,
          power(1) + unit / 4, power(31), power(63), infinity - 1, infinity, infinity + unit / 2 + 5, infinity + 3}) {
        edges.insert(edges.end(), {magnitude, magnitude | sign});
    }
    return edges;
}

uint64_t random_value(const Kind& kind, Random& random) {
    const uint64_t bits = random(), choice = random();
    if (choice % 4 == 0) return bits;
    if (kind.fraction_bits == 0) return static_cast<int64_t>(bits) >> (choice >> 8) % 64;
    // A moderate size, and often few digits, so that sums cancel and results tie.
    const uint64_t bias = low_bits(kind.bits - kind.fraction_bits - 2), exponent = bias - 10 + (choice >> 8) % 22;
    const int dropped = choice % 4 == 1 ? 0 : static_cast<int>((choice >> 16) % kind.fraction_bits);
    return (bits >> 63) << (kind.bits - 1) | exponent << kind.fraction_bits |
           (bits & low_bits(kind.fraction_bits)) >> dropped << dropped;
}

uint64_t pick(const Kind& kind, const std::vector<uint64_t>& edges, int operand, size_t thread, Random& random) {
    if (kind.name[0] == 'n') return thread % 8 == 0 ? random() % 256 : random() % 70;
    // Whole warps and blocks must sometimes agree, for votes.
    if (kind.bits == 1) return thread < 512 ? thread / 256 : random() >> 63;
    const size_t count = edges.size();
    if (thread >= count * count) return random() % 16 == 0 ? edges[random() % count] : random_value(kind, random);
    return edges[operand == 0 ? thread / count : operand == 1 ? thread % count : random() % count];
}

std::vector<InstructionInput> make_inputs() {
    std::vector<InstructionInput> inputs;
    Random random;
    for (const Kind& kind : kinds) {
        const std::vector<uint64_t> edges = kind.fraction_bits == 0 ? integer_edges(kind.bits) : float_edges(kind);
        for (int operand = 0; operand < 4; ++operand) {
            InstructionInput input{std::string(kind.name) + '_' + static_cast<char>('a' + operand),
                                   kind.bits * kind.count};
            for (size_t thread = 0; thread < instruction_threads; ++thread) {
                uint64_t value = pick(kind, edges, operand, thread, random) & low_bits(kind.bits);
                if (kind.count == 2) value |= (random_value(kind, random) & low_bits(16)) << 16;
                input.values.push_back(value);
            }
            inputs.push_back(std::move(input));
        }
    }
    return inputs;
}

}  // namespace

const std::vector<InstructionInput>& instruction_inputs() {
    static const std::vector<InstructionInput> inputs = make_inputs();
    return inputs;
}

}  // namespace kernelab::testing
