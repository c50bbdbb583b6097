#include "plugin/ranking.hpp"

#include <doctest/doctest.h>

namespace kernelab {
namespace {

Record timed(const std::string& variant, double time_us, const std::vector<std::string>& flags = {}) {
    return {.experiment = "sum",
            .variant = variant,
            .device = "A",
            .metrics = Json::Object{{"time_us", time_us}},
            .flags = flags};
}

Record with(Record record, const char* metric, double value) {
    record.metrics.set(metric, value);
    return record;
}

std::vector<Standing> standings_of(const std::vector<Record>& records) {
    return rank_points({.records = records}).points;
}

TEST_CASE("the fastest point that succeeded is best, and each variant has a best of its own") {
    std::vector<Record> records = {timed("a", 9), timed("a", 7), timed("b", 5), timed("wrong", 1),
                                   timed("library", 2, {"baseline"})};
    records[2].status = Status::unchecked;
    records[3].status = Status::wrong;
    const std::vector<Standing> standings = standings_of(records);
    CHECK(standings[2].best());
    CHECK(standings[1].rank == 2);
    CHECK(standings[0].rank == 3);
    CHECK(standings[1].best_of_variant);
    CHECK(!standings[0].best_of_variant);
    CHECK(!standings[3].rank);
    CHECK(!standings[3].vs_baseline);
    CHECK(!standings[4].rank);
}

TEST_CASE("points compete only within one experiment, problem and device model") {
    std::vector<Record> records(5, timed("a", 1));
    records[1].device = "B";
    records[2].problem.set("n", 2);
    records[3].experiment = "other";
    const Ranking ranking = rank_points({.records = records});
    REQUIRE(ranking.contests.size() == 4);
    CHECK(ranking.contests[0].points == std::vector<size_t>{0, 4});
    for (size_t index = 0; index < 4; ++index) CHECK(ranking.points[index].best());
    CHECK(ranking.points[4].rank == 2);
}

TEST_CASE("a finalist is not beaten by a time from before the final") {
    const std::vector<Standing> standings =
        standings_of({timed("a", 9.9), timed("a", 10.1, {"finalist"}), timed("a", 10, {"finalist"})});
    CHECK(standings[2].best());
    CHECK(standings[2].best_of_variant);
    CHECK(standings[0].rank == 2);
}

TEST_CASE("nothing is best on the simulator") {
    const Json manifest = Json::parse(R"({"devices": [{"name": "A", "simulated": true}]})");
    const Ranking ranking = rank_points({.manifest = manifest, .records = {timed("a", 1)}});
    CHECK(ranking.contests[0].simulated);
    CHECK(!ranking.points[0].rank);
}

TEST_CASE("the ratio is to the first baseline that ran: by GFLOP/s, else GB/s, else time") {
    Record skipped = timed("missing", 1, {"baseline"});
    skipped.status = Status::skipped;
    const std::vector<Standing> standings = standings_of({
        with(with(timed("flops", 5), "gb_per_s", 300), "gflop_per_s", 40),
        with(timed("bytes", 5), "gb_per_s", 300),
        timed("time", 5),
        skipped,
        with(with(timed("first", 10, {"baseline"}), "gb_per_s", 100), "gflop_per_s", 10),
        timed("second", 20, {"baseline"}),
    });
    CHECK(standings[0].vs_baseline == 4.0);
    CHECK(standings[1].vs_baseline == 3.0);
    CHECK(standings[2].vs_baseline == 2.0);
    CHECK(standings[4].vs_baseline == 1.0);
    CHECK(standings[5].vs_baseline == 0.5);
}

}  // namespace
}  // namespace kernelab
