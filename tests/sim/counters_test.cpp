#include <doctest/doctest.h>

#include "base/format.hpp"
#include "sim/rig.hpp"
#include "support/errors.hpp"

namespace kernelab::testing {
namespace {

constexpr Shape lone_warp{{1}, {32}, 32768};

template <class... Arguments>
void run(Rig& rig, const char* kernel, Shape shape, Arguments... arguments) {
    REQUIRE(rig.attempt(kernel, shape, rig.buffer(std::vector<int>(1 << 18)), arguments...).message == "");
}

Json counts_of(const Rig& rig, const std::string& marker) {
    for (const Json& line : rig.counters.lines.items()) {
        if (formatted("{}:{}", line["file"].text(), line["line"].integer()) == rig.line(marker)) return line;
    }
    return {};
}

}  // namespace

TEST_CASE("global accesses count the 32-byte sectors that they touch") {
    Rig rig("counted.cu");
    const auto sectors = [&](int stride, int shift) {
        run(rig, "strided", lone_warp, stride, shift);
        CHECK(rig.total("global_load_sectors") == rig.total("global_store_sectors"));
        return std::pair(rig.total("global_load_sectors"), rig.counters.totals["global_load_efficiency"].number());
    };
    CHECK(sectors(1, 0) == std::pair<int64_t, double>(4, 1));
    CHECK(sectors(1, 1) == std::pair<int64_t, double>(5, 0.8));
    CHECK(sectors(-1, 31) == std::pair<int64_t, double>(4, 1));
    CHECK(sectors(0, 3) == std::pair<int64_t, double>(1, 1));
    CHECK(sectors(2, 0) == std::pair<int64_t, double>(8, 0.5));
    CHECK(sectors(100, 0) == std::pair<int64_t, double>(32, 0.125));
    run(rig, "permuted", lone_warp);
    CHECK(rig.total("global_store_sectors") == 8);
    run(rig, "strided", {{1}, {33}}, 1, 0);
    CHECK(rig.total("global_store_sectors") == 5);
}

TEST_CASE("shared accesses count the extra passes through the banks") {
    Rig rig("counted.cu");
    const auto conflicts = [&](const char* kernel, int stride, int sharers) {
        run(rig, kernel, lone_warp, stride, sharers);
        return rig.total("shared_bank_conflicts");
    };
    CHECK(conflicts("banks_4", 1, 1) == 0);
    CHECK(conflicts("banks_4", 2, 1) == 1);
    CHECK(conflicts("banks_4", 33, 1) == 0);
    CHECK(conflicts("banks_4", 32, 1) == 31);
    CHECK(conflicts("banks_4", 32, 8) == 3);
    CHECK(conflicts("banks_1", 1, 1) == 0);
    CHECK(conflicts("banks_1", 8, 1) == 1);
    CHECK(conflicts("banks_8", 1, 1) == 0);
    CHECK(conflicts("banks_8", 2, 1) == 2);
    CHECK(conflicts("banks_16", 1, 1) == 0);
    CHECK(conflicts("banks_16", 8, 1) == 28);
    CHECK(rig.total("barriers") == 1);
    // Pairs of lanes that load one address let twice as many go at once. Stores do not.
    CHECK(conflicts("loads_16", 2, 2) == 2);
    CHECK(conflicts("banks_16", 2, 2) == 0);
}

TEST_CASE("constant reads count the addresses beyond the first") {
    Rig rig("counted.cu");
    run(rig, "constants", lone_warp, 1);
    CHECK(rig.total("constant_replays") == 0);
    run(rig, "constants", lone_warp, 12);
    CHECK(counts_of(rig, "constants")["constant_replays"] == Json(11));
    CHECK_SAYS(rig.counters.findings.at(0), "constant reads ask for 12 addresses a request");
}

TEST_CASE("a branch diverges only if it splits a warp") {
    Rig rig("counted.cu");
    run(rig, "branches", {{1}, {64}}, 32);
    CHECK(rig.total("divergent_branches") == 0);
    CHECK(rig.counters.totals["active_lanes"].number() == 32);
    CHECK(rig.counters.findings.empty());
    const int64_t body = counts_of(rig, "branch_body")["instructions"].integer();

    run(rig, "branches", {{1}, {64}}, 4);
    CHECK(counts_of(rig, "branches")["divergent_branches"] == Json(2));
    CHECK(counts_of(rig, "branch_body")["active_lanes"].number() == 16);
    CHECK(counts_of(rig, "branch_body")["instructions"].integer() == 2 * body);
    CHECK_SAYS(rig.counters.findings.at(0), rig.line("branches") + ": the lanes of a warp take different ways");
}

TEST_CASE("lanes reconverge after branches, and at each round of a loop") {
    CHECK(Rig("counted.cu").results("reconverges", lone_warp, 33) ==
          tabulate(33, [](int i) { return i != 7 && i != 32 ? 1 : 0; }));
}

TEST_CASE("findings say what is wasted, and where") {
    Rig rig("counted.cu");
    run(rig, "strided", lone_warp, 64, 0);
    CHECK(rig.counters.findings ==
          std::vector{rig.line("strided") + ": loads touch 32 sectors a request; 4 would do",
                      rig.line("strided") + ": stores touch 32 sectors a request; 4 would do"});
    run(rig, "strided", lone_warp, 1, 0);
    CHECK(rig.counters.findings.empty());
    run(rig, "banks_4", lone_warp, 32, 1);
    CHECK_SAYS(rig.counters.findings.at(0), rig.line("banks") + ": shared memory has 31 bank conflicts a request");
}

TEST_CASE("only timed launches are counted, and they add up") {
    Rig rig("counted.cu");
    const auto out = rig.buffer(std::vector<int>(32));
    const Launch launch{&rig.module->kernel("strided"), {}, {32}, 0, {argument(out), argument(1), argument(0)}};
    rig.device->run(std::vector<Operation>{{launch}, {launch, 0, false}, {Fill{out.address(), 128, 0, 4}}, {launch}},
                    rig.options);
    CHECK(rig.total("global_store_sectors") == 8);
}

TEST_CASE("counts do not depend on the number of threads") {
    const auto counts = [](int threads, const char* kernel, auto... arguments) {
        Rig rig("counted.cu", threads);
        run(rig, kernel, {{200}, {96}}, arguments...);
        return rig.counters.totals.dump() + rig.counters.lines.dump();
    };
    CHECK(counts(1, "branches", 4) == counts(5, "branches", 4));
    CHECK(counts(1, "compacts") == counts(5, "compacts"));
}

}  // namespace kernelab::testing
