#include "record/comparison.hpp"

#include <doctest/doctest.h>

#include "base/text.hpp"

using namespace kernelab;

namespace {

Record timed(double time, double noise = 0.002, const std::string& variant = "v") {
    Record record{.variant = variant, .device = "gpu"};
    record.metrics.set("time_us", time).set("time_low_us", time * (1 - noise)).set("time_high_us", time * (1 + noise));
    return record;
}

Record simulated(int sectors, int conflicts, double efficiency = 1) {
    Record record{.variant = "v", .device = "simulator"};
    record.metrics.set("global_load_sectors", sectors).set("shared_bank_conflicts", conflicts);
    record.metrics.set("global_load_efficiency", efficiency).set("registers", sectors);
    return record;
}

Record ended(Status status) { return {.variant = "v", .status = status}; }

std::string verdicts(const std::vector<Record>& before, const std::vector<Record>& after,
                     const std::vector<std::string>& metrics = {}) {
    std::vector<std::string> words;
    for (const PointComparison& point : compare_records(before, after, metrics))
        words.push_back(std::string(point.verdict()) + (point.worse_by(0.03) ? "!" : "") + (point.broke() ? "?" : ""));
    return join(words, ", ");
}

}  // namespace

TEST_CASE("a change counts only beyond the noise and the drift") {
    CHECK(verdicts({timed(100)}, {timed(103)}) == "slower!");
    CHECK(verdicts({timed(100)}, {timed(102.8)}) == "slower");
    CHECK(verdicts({timed(103)}, {timed(100)}) == "faster");
    CHECK(verdicts({timed(100, 0)}, {timed(100.5, 0)}) == "same");
    CHECK(verdicts({timed(100)}, {timed(105, 0.1)}) == "same");
    CHECK(verdicts({timed(3)}, {timed(3.1)}) == "same");
}

TEST_CASE("two samples are trusted less than ten") {
    Record brief = timed(104, 0.02);
    brief.metrics.set("samples", 10);
    CHECK(verdicts({timed(100)}, {brief}) == "slower!");
    brief.metrics.set("samples", 2);
    CHECK(verdicts({timed(100)}, {brief}) == "same");
}

TEST_CASE("a lower clock excuses a longer time, and no more than it explains") {
    const auto at = [](double time, double clock, const std::string& device = "gpu") {
        Record record = timed(time);
        record.metrics.set("clock_mhz", clock);
        record.device = device;
        return record;
    };
    CHECK(verdicts({at(100, 2000)}, {at(110, 1820)}) == "same");
    CHECK(verdicts({at(100, 2000)}, {at(100, 1820)}) == "same");
    CHECK(verdicts({at(100, 2000)}, {at(114, 1820)}) == "slower!");
    CHECK(verdicts({at(100, 2000)}, {at(97, 1820)}) == "faster");
    CHECK(verdicts({at(100, 2000)}, {at(110, 1820, "other")}) == "slower!");
}

TEST_CASE("a time that depends on the host must change by much more") {
    Record copying = timed(100);
    copying.flags = {"host_memory"};
    CHECK(verdicts({copying}, {timed(120)}) == "same");
    CHECK(verdicts({copying}, {timed(140)}) == "slower!");
    copying.flags.emplace_back("unheld");
    CHECK(verdicts({copying}, {timed(140)}) == "same");
}

TEST_CASE("swapping the runs inverts the ratio and its interval") {
    const Difference forth = compare_times(timed(10, 0.01), timed(13)),
                     back = compare_times(timed(13), timed(10, 0.01));
    CHECK(forth.ratio == 1.3);
    CHECK(forth.low * back.high == doctest::Approx(1));
    CHECK(forth.high * back.low == doctest::Approx(1));
}

TEST_CASE("counters are exact") {
    CHECK(verdicts({simulated(1000, 0)}, {simulated(1000, 0)}) == "same");
    CHECK(verdicts({simulated(1000, 0)}, {simulated(1001, 0)}) == "worse");
    CHECK(verdicts({simulated(1000, 0)}, {simulated(1000, 1)}) == "worse!");
    CHECK(verdicts({simulated(1000, 5)}, {simulated(2000, 0)}) == "mixed!");
    CHECK(verdicts({simulated(1000, 5)}, {simulated(2000, 0)}, {"shared_bank_conflicts"}) == "better");
    CHECK(verdicts({simulated(1000, 0)}, {simulated(900, 0, 0.5)}) == "better");
    CHECK(verdicts({simulated(1000, 0)}, {simulated(900, 0, 0.5)}, {"global_load_efficiency"}) == "worse!");
    CHECK(verdicts({simulated(1000, 0)}, {timed(1)}) == "not measured");
}

TEST_CASE("points in one run only, and changed statuses, are named") {
    CHECK(verdicts({timed(1, 0, "a"), timed(1, 0, "b")}, {timed(1, 0, "c"), timed(1, 0, "b")}) ==
          "removed, same, added");
    CHECK(verdicts({timed(1)}, {ended(Status::wrong)}) == "status changed?");
    CHECK(verdicts({timed(1)}, {ended(Status::skipped)}) == "status changed?");
    CHECK(verdicts({ended(Status::skipped)}, {ended(Status::fault)}) == "status changed?");
    CHECK(verdicts({ended(Status::fault)}, {timed(1)}) == "status changed");
    CHECK(verdicts({ended(Status::fault)}, {ended(Status::fault)}) == "not measured");
    CHECK(verdicts({}, {ended(Status::wrong)}) == "added?");
}

TEST_CASE("points match whatever the order of their axes, and across devices unless a run has several") {
    Record first = timed(100), second = timed(50), third = timed(100);
    first.tune.set("A", 1).set("B", 2);
    second.tune.set("B", 2).set("A", 1);
    second.device = "other";
    third.tune = first.tune;
    CHECK(verdicts({first}, {second}) == "faster");
    CHECK(verdicts({first}, {second, third}) == "same, added");
}
