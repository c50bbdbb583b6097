// The host's side of the interface, against the plugin in fake.c.
#include <doctest/doctest.h>

#include <array>

#include "outcome.hpp"

using namespace kernelab;
using namespace kernelab::testing;

TEST_CASE("a plugin sees every kind of parameter") {
    use_fake_plugins();
    Baseline baseline("fake.echo", {buffer("input", ScalarType::bf16, {3, 5}),
                                    {"count", int64_t{1} << 40},
                                    {"flag", true},
                                    {"scale", 0.5},
                                    {"mode", "fast"}});
    std::array<char, 1024> stream{};
    baseline.enqueue(stream.data());
    CHECK(std::string(stream.data()) ==
          "input=bf16/2@4096 rank 2 last 5;count=1099511627776/1.09951e+12;flag=1/1;scale=0.5;mode='fast';");
}

TEST_CASE("a plugin's state is destroyed once, and only if it was made") {
    use_fake_plugins();
    int destroyed = 0;
    const BaselineParameter counter{"destroyed", reinterpret_cast<int64_t>(&destroyed)};
    {
        const Baseline baseline("fake.echo", {counter});
        CHECK(destroyed == 0);
    }
    CHECK(destroyed == 1);
    CHECK(outcome_of_creating("fake.echo", {counter, {"create_result", 2}}) != "ok");
    CHECK(destroyed == 1);
}

TEST_CASE("a plugin's result becomes the point's status") {
    use_fake_plugins();
    const auto creating = [](int result) { return outcome_of_creating("fake.echo", {{"create_result", result}}); };
    CHECK(creating(1) == "skipped: baseline fake.echo: " + std::string(1023, 'x'));
    CHECK_SAYS(creating(2), "invalid: ");
    CHECK_SAYS(creating(3), "fault: ");
    CHECK_SAYS(creating(-7), "fault: ");

    Baseline baseline("fake.echo", {{"enqueue_result", 3}});
    std::array<char, 1024> stream{};
    CHECK(outcome_of([&] { baseline.enqueue(stream.data()); }) ==
          "fault: baseline fake.echo: it failed and did not say why");
}

TEST_CASE("a misspelt name is invalid, with the nearest spelling") {
    use_fake_plugins();
    CHECK_SAYS(outcome_of_creating("fake"), "invalid: baseline fake: the name must be PLUGIN.OPERATION");
    CHECK_SAYS(outcome_of_creating("faek.echo"), "invalid: baseline faek.echo: unknown baseline 'faek'");
    CHECK_SAYS(outcome_of_creating("fake.eccho"), "no operation 'eccho'; did you mean 'echo'?");
    CHECK_SAYS(outcome_of_creating("fake.echo", {{"scales", 1}}), "unknown parameter 'scales'; did you mean 'scale'?");
}

TEST_CASE("a plugin whose library is missing is skipped") {
    use_fake_plugins();
    CHECK(outcome_of_creating("unavailable.echo") == "skipped: baseline unavailable.echo: built without its library");
    CHECK_SAYS(outcome_of_creating("unlinked.echo"), "skipped: ");
    CHECK_SAYS(outcome_of_creating("unlinked.echo"), "function_of_a_missing_library");
}

TEST_CASE("a plugin for another ABI is refused") {
    use_fake_plugins();
    CHECK_SAYS(outcome_of_creating("future.echo"), "invalid: baseline future.echo: the plugin was built for ABI 99");
}
