#include "record/statistics.hpp"

#include <doctest/doctest.h>

#include <numeric>
#include <vector>

#include "base/hash.hpp"
#include "record/metrics.hpp"

using namespace kernelab;

TEST_CASE("a handful of samples has its whole range as the interval") {
    const Summary summary = summarize(std::vector<double>{5, 1, 4, 2, 3});
    CHECK(summary.median == 3);
    CHECK(summary.low == 1);
    CHECK(summary.high == 5);
    CHECK(summary.spread == doctest::Approx(2.0 / 3));
    CHECK(summarize(std::vector<double>{7}).high == 7);
    CHECK(summarize(std::vector<double>{1, 2}).median == 1.5);
}

TEST_CASE("the interval has the ranks of the sign test") {
    const auto ranks = [](size_t count) {
        std::vector<double> samples(count);
        std::iota(samples.begin(), samples.end(), 1);
        const Summary summary = summarize(samples);
        return std::vector{summary.low, summary.high};
    };
    CHECK(ranks(10) == std::vector<double>{2, 9});
    CHECK(ranks(100) == std::vector<double>{40, 61});
    CHECK(ranks(10000) == std::vector<double>{4902, 5099});
}

TEST_CASE("the interval covers the median of a skewed distribution 95 times in 100") {
    int covered = 0;
    for (uint64_t trial = 0; trial < 2000; ++trial) {
        std::vector<double> samples(25);
        for (size_t at = 0; at < samples.size(); ++at) samples[at] = 0x1p64 / mix_bits(trial * 25 + at);
        const Summary summary = summarize(samples);
        covered += summary.low <= 2 && 2 <= summary.high;
    }
    CHECK(covered >= 1880);
    CHECK(covered <= 1950);
}

TEST_CASE("metrics have units and directions") {
    CHECK(describe_metric("time_us").better == Better::lower);
    CHECK(describe_metric("gb_per_s").unit == "GB/s");
    CHECK(describe_metric("pairs_per_s").unit == "pairs/s");
    CHECK(describe_metric("pairs_per_s").better == Better::higher);
    CHECK(describe_metric("shared_bank_conflicts").simulated);
    CHECK(describe_metric("anything").better == Better::neither);
}
