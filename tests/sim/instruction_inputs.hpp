#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kernelab::testing {

inline constexpr int instruction_threads = 2048;

/// One input register of the instruction cases, such as f_a, with its value in each thread.
struct InstructionInput {
    std::string name;
    int bits;  ///< 1 for a predicate.
    std::vector<uint64_t> values;
};

/// The first threads get every pair of a kind's edge values as a and b. The rest get seeded random values.
const std::vector<InstructionInput>& instruction_inputs();

}  // namespace kernelab::testing
