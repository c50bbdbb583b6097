#include <doctest/doctest.h>

#include <cstdlib>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"
#include "sim/correct_kernels.hpp"
#include "sim/instruction_cases.hpp"
#include "sim/simulator.hpp"

namespace kernelab::testing {
namespace {

/// The GPU test says how the results differ, and can record the file again.
void check_against_recorded_gpu() {
    const std::vector<std::string> lines = split(read_file("tests/sim/data/instructions_on_gpu.txt"), '\n');
    const std::set<std::string> recorded(lines.begin(), lines.end());
    const std::vector<InstructionCase> cases = instruction_cases();
    REQUIRE(cases.size() > 1000);
    for (const std::string& line : digest_lines(cases, run_instruction_cases(*make_simulator(2), cases))) {
        CHECK_MESSAGE(recorded.contains(line), line);
    }
}

}  // namespace

TEST_CASE("every exact instruction gives the bits that a GPU gave") { check_against_recorded_gpu(); }

TEST_CASE("and so it does on a CPU without AVX2") {
    setenv("KERNELAB_SIM_PORTABLE", "1", 1);
    check_against_recorded_gpu();
    unsetenv("KERNELAB_SIM_PORTABLE");
}

TEST_CASE("divergence, calls and waiting work, without a false alarm") { check_control_kernels(make_simulator(2)); }

TEST_CASE("and so they do in a debug build, where nothing is inlined") {
    check_control_kernels(make_simulator(2), {"-G"});
}

TEST_CASE("CUB, cooperative groups, libdevice and tensor cores work, without a false alarm") {
    check_library_kernels(make_simulator(2));
}

}  // namespace kernelab::testing
