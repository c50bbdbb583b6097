#include "plugin/reporters.hpp"

#include <doctest/doctest.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "plugin/library.hpp"
#include "support/errors.hpp"

namespace kernelab {
namespace {

std::string library(const std::string& name) { return TEST_REPORTERS "/reporter-" + name + ".so"; }

/// A run of two points and a baseline, in a folder of its own.
struct SmallRun {
    SmallRun() {
        run.manifest = Json::parse(R"({"format": 1, "host": "node", "experiments": [{"name": "sum", "claims": [
            {"says": "Tiles help.", "variant": "tiled", "is": "faster", "than": "plain"}]}]})");
        for (const char* variant : {"tiled", "plain", "library"}) {
            const double time = 2.5 * static_cast<double>(run.records.size() + 1);
            run.records.push_back(
                {.id = variant,
                 .experiment = "sum",
                 .variant = variant,
                 .problem = Json::Object{{"n", 1024}},
                 .device = "A",
                 .metrics = Json::Object{{"time_us", time}, {"time_low_us", time}, {"time_high_us", time}}});
        }
        run.records[2].flags = {"baseline"};
        write_file_atomically(run.folder / "run.json", run.manifest.dump());
        write_file_atomically(run.folder / "records.jsonl", "kept");
    }

    TempFolder scratch;
    StoredRun run{.folder = fs::canonical(scratch.path()) / "monday"};
};

TEST_CASE_FIXTURE(SmallRun, "a plain C reporter built against the first header still works") {
    Record& record = run.records[0];
    record.tune = Json::Object{{"status", "wide"}, {"PAD", true}};
    record.metrics.set("gb_per_s", 80.5).set("barriers", 3);
    record.samples_us = {2.4, 2.6};
    record.steps = Json::parse(R"([{"name": "copy", "count": 2}])");
    run.warnings = {"shard 2 is missing"};

    const ReporterInfo info = check_reporter({library("frozen")});
    CHECK(info.name == "frozen");
    CHECK(info.description == "From the first ABI");
    REQUIRE(info.options.size() == 1);
    CHECK(info.options[0].description == "How it feels");
    CHECK_FAILS(check_reporter({library("frozen"), "", {{"mood", "bad"}}}), "refuses its options: a bad mood");

    run_reporter({library("frozen")}, run);
    const std::string seen = read_file(run.folder / "frozen.txt");
    for (const char* line : {
             "option mood role=0 type=4 traits=0 unit=: fine",
             "run host role=0 type=4 traits=0 unit=: node",
             "record variant role=0 type=4 traits=0 unit=: tiled",
             "record status role=0 type=4 traits=0 unit=: ok",
             "record n role=1 type=2 traits=0 unit=: 1024",
             "record status role=2 type=4 traits=0 unit=: wide",
             "record PAD role=2 type=1 traits=0 unit=: 1",
             "record time_us role=3 type=3 traits=1 unit=us: 2.5",
             "record gb_per_s role=3 type=3 traits=2 unit=GB/s: 80.5",
             "record barriers role=3 type=2 traits=5 unit=: 3",
             "record samples_us role=0 type=7 traits=0 unit=us: last 2.6",
             "record best role=4 type=1 traits=0 unit=: 1",
             "record best_of_variant role=4 type=1 traits=0 unit=: 1",
             "record rank role=4 type=2 traits=0 unit=: 1",
             "record vs_baseline role=4 type=3 traits=0 unit=: 3",
             "problem records role=0 type=5 traits=0 unit=: 3 items",
             "problem baseline role=4 type=4 traits=0 unit=: library",
             "claim verdict role=0 type=4 traits=0 unit=: holds",
             "warning  role=0 type=4 traits=0 unit=: shard 2 is missing",
             R"([{"name":"copy","count":2}])",
         })
        CHECK_SAYS(seen, std::string(line) + "\n");
    CHECK_SAYS(seen, "path " + (run.folder / "frozen.txt").string() + "\nfolder " + run.folder.string() + "\n");
}

TEST_CASE("a library that cannot be used is refused with the cause") {
    const TempFolder scratch;
    write_file_atomically(scratch.path() / "text.so", "not a library");
    CHECK_FAILS(check_reporter({scratch.path() / "text.so"}), "text.so: file too short");
    CHECK_FAILS(check_reporter({library("absent")}), "there is no such file");
    CHECK_FAILS(check_reporter({library("no_entry")}), "does not export kernelab_reporter_entry");
    CHECK_FAILS(check_reporter({library("unresolved")}), "undefined symbol: function_that_is_nowhere");
    CHECK_FAILS(check_reporter({library("later_abi")}), "it has ABI version 2, and this kernelab has version 1");
    CHECK_FAILS(check_reporter({library("short_table")}), "its table has 16 bytes");
    CHECK_FAILS(check_reporter({library("no_function")}), "no report function");
    CHECK_FAILS(check_reporter({library("null_table")}), "returned NULL");
    CHECK_FAILS(check_reporter({library("frozen"), "", {{"moood", "x"}}}), "no option 'moood'; did you mean 'mood'?");
    CHECK_THROWS_AS(check_reporter({library("later_abi")}), Refusal);
}

TEST_CASE("plugins are found on KERNELAB_PLUGIN_PATH, and never in the current folder unasked") {
    const fs::path before = fs::current_path();
    fs::current_path(TEST_REPORTERS);
    setenv("KERNELAB_PLUGIN_PATH", "::", 1);
    CHECK_FAILS(find_plugin("reporter", "frozen"), "unknown reporter 'frozen'");
    CHECK_FAILS(find_plugin("reporter", "reporter-frozen.so"), "give its path: ./reporter-frozen.so");
    CHECK(fs::equivalent(find_plugin("reporter", "./reporter-frozen.so"), library("frozen")));
    fs::current_path(before);

    const TempFolder first;
    fs::copy_file(library("frozen"), first.path() / "reporter-fails.so");
    setenv("KERNELAB_PLUGIN_PATH", (first.path().string() + ":/nowhere:" TEST_REPORTERS).c_str(), 1);
    CHECK(check_reporter({"fails"}).description == "From the first ABI");
    CHECK_FAILS(check_reporter({"frozzen"}), "did you mean 'frozen'?");

    std::vector<std::string> problems, names;
    for (const ReporterInfo& info : list_reporters(problems)) names.push_back(info.name);
    CHECK_SAYS(join(names, " "), "frozen");
    CHECK(problems.size() == 6);
    unsetenv("KERNELAB_PLUGIN_PATH");
}

TEST_CASE_FIXTURE(SmallRun, "a reporter that fails leaves the old file as it was") {
    const fs::path path = scratch.path() / "report.txt";
    write_file_atomically(path, "old");
    CHECK_FAILS(run_reporter({library("fails"), path}, run), "the reporter fails failed: the printer is on fire");
    CHECK_FAILS(run_reporter({library("silent"), path}, run), "it returned 5");
    CHECK_FAILS(run_reporter({library("throws"), path}, run), "out of ink");
    CHECK_THROWS_AS(run_reporter({library("throws"), path}, run), StorageError);
    CHECK(read_file(path) == "old");
}

TEST_CASE_FIXTURE(SmallRun, "a path may be a folder, a link or a pipe, but never one of a run's own files") {
    const auto write_to = [&](const fs::path& path) { run_reporter({library("failures"), path}, run); };
    const std::string expected = "0 of 3 points failed\n";

    write_to(scratch.path() / "new/{run}.txt");
    CHECK(read_file(scratch.path() / "new/monday.txt") == expected);
    write_to(scratch.path() / "new");
    CHECK(read_file(scratch.path() / "new/failures.txt") == expected);

    write_file_atomically(scratch.path() / "target", "old");
    fs::create_symlink("target", scratch.path() / "link");
    write_to(scratch.path() / "link");
    CHECK(read_file(scratch.path() / "target") == expected);

    const fs::path pipe = scratch.path() / "pipe";
    REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
    const Descriptor reader(open(pipe.c_str(), O_RDONLY | O_NONBLOCK));
    write_to(pipe);
    char piped[64] = {};
    CHECK(read(reader.get(), piped, sizeof piped - 1) > 0);
    CHECK(piped == expected);

    CHECK_FAILS(write_to(run.folder / "records.jsonl"), "is part of a stored run");
    CHECK(read_file(run.folder / "records.jsonl") == "kept");
    CHECK_FAILS(write_to(scratch.path() / "target/below"), "cannot write");
}

}  // namespace
}  // namespace kernelab
