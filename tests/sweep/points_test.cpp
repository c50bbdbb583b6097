#include "sweep/points.hpp"

#include <doctest/doctest.h>

#include <set>

#include "support/experiments.hpp"

namespace kernelab {
namespace {

using testing::any_variant;
using testing::experiment_from;

std::string tunings_of(const Experiment& experiment) {
    const Json device = Json().set("cc", 80);
    std::string text;
    for (Enumerator choices(tuning_space(experiment, {}, device)); const auto choice = choices.next();) {
        const Json values = tune_values(experiment, {0, 0, 0, *choice});
        for (const Json::Member& value : values.members()) text += value.second.dump();
        text += " ";
    }
    return text;
}

}  // namespace

TEST_CASE("a point that fails a condition does not exist") {
    const std::string axes = "problem.n = 6\ntune = { A = [1, 2, 3, 4], B = [1, 2] }\nlet.area = 'A * B'" + any_variant;
    CHECK(tunings_of(experiment_from(axes + "where = ['n % A == 0', 'area > 1 and area < 6']")) == "12 21 22 31 ");
    CHECK(tunings_of(experiment_from(axes + "where = 'device.cc >= 90'")).empty());
}

TEST_CASE("a condition without a value does not hide its point") {
    CHECK(tunings_of(experiment_from("tune.A = [0, 2, 5]" + any_variant + "where = '6 % A == 0'")) == "0 2 ");
}

TEST_CASE("each part of a condition is tested at the first axis that decides it") {
    const Experiment experiment =
        experiment_from("tune = { A = [1, 2], B = [1, 2] }" + any_variant + "where = 'B > 1 and A > 1'");
    const Json device;
    const SearchSpace space = tuning_space(experiment, {}, device);
    CHECK_FALSE(space.allows({0, 1}, 1));
    CHECK(space.allows({1, 0}, 1));
    CHECK_FALSE(space.allows({1, 0}, 2));
    CHECK(space.allows({1, 1}, 2));
}

TEST_CASE("so is each link of a chained comparison") {
    const Experiment experiment =
        experiment_from("tune = { A = [1, 2], B = [2, 3], C = [3, 4] }" + any_variant + "where = 'A < B < C'");
    const Json device;
    CHECK_FALSE(tuning_space(experiment, {}, device).allows({1, 0, 1}, 2));
    CHECK(tunings_of(experiment) == "123 124 134 234 ");
}

TEST_CASE("an id follows a point's values and not their places") {
    const Experiment one = experiment_from("tune = { A = [1, 2], B = 3 }" + any_variant);
    const Experiment other = experiment_from("tune = { B = [7, 3], A = 2 }" + any_variant);
    CHECK(point_id(one, {0, 0, 0, {1, 0}}) == point_id(other, {0, 0, 0, {1, 0}}));
    CHECK(point_id(one, {0, 0, 0, {0, 0}}) != point_id(one, {0, 0, 0, {1, 0}}));
}

TEST_CASE("shards are balanced, and none is tied to one value of the last axis") {
    std::set<int> firsts;
    for (uint64_t start = 0; start < 400; start += 4) {
        std::set<int> shards;
        for (uint64_t ordinal = start; ordinal < start + 4; ++ordinal) shards.insert(shard_of(ordinal, 4));
        CHECK(shards == std::set<int>{0, 1, 2, 3});
        firsts.insert(shard_of(start, 4));
    }
    CHECK(firsts.size() == 4);
}

}  // namespace kernelab
