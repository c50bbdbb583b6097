#include "record/run_folder.hpp"

#include <doctest/doctest.h>
#include <sys/resource.h>

#include <csignal>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "support/errors.hpp"

using namespace kernelab;

namespace {

Record point(int number, const std::string& message = "", const std::string& device = "gpu") {
    return {.id = std::to_string(number), .variant = "v", .device = device, .message = message, .order = {number}};
}

/// "1a 2b": each record's id and message.
std::string outline(const fs::path& folder) {
    std::vector<std::string> parts;
    for (const Record& record : load_run(folder).records) parts.push_back(record.id + record.message);
    return join(parts, " ");
}

void write_part(const fs::path& folder, std::optional<Shard> shard, const std::vector<Record>& records,
                bool complete = true, const char* started = "2030-01-01T00:00:00Z") {
    RunWriter writer(folder, shard, true);
    Json manifest;
    manifest.set("started", started).set("complete", complete);
    for (const Record& record : records) {
        manifest.set("devices", Json().push(Json().set("name", record.device)));
        writer.append(record);
    }
    writer.write_manifest(manifest);
}

}  // namespace

TEST_CASE("a record survives JSON with every member") {
    const Json json = Json::parse(R"({"format": 1, "id": "a", "inputs": "b", "experiment": "e", "variant": "v",
        "problem": {"n": 9007199254740993}, "tune": {"T": "float"}, "device": "d", "status": "wrong", "message": "a\nb",
        "metrics": {"time_us": 0.1, "max_abs_error": null}, "order": [1, 2], "flags": ["noisy"], "route": "nvcc",
        "limiter": "registers", "samples_us": [0.1], "steps": [{"name": "s"}], "lines": [{"line": 3}],
        "findings": ["f"], "files": ["a.png"]})");
    const Record record = Record::from_json(json);
    CHECK(record.to_json().dump() == json.dump());
    CHECK(record.label() == "v n=9007199254740993 T=float");
    CHECK(record.has_flag("noisy"));
    CHECK(!record.metric("max_abs_error"));
    CHECK(!Record().to_json().has("flags"));
    CHECK_FAILS(Record::from_json(Json::parse("[1]")), "not a record");
}

TEST_CASE("the last record of an id on a device counts, and records come in their order") {
    const TempFolder run;
    write_part(run.path(), {}, {point(2, "a"), point(1, "a"), point(2, "b"), point(1, "c", "other")});
    CHECK(outline(run.path()) == "1a 1c 2b");
}

TEST_CASE("a file cut at any byte loses only the torn record, and can be continued") {
    const TempFolder run;
    const fs::path file = run.path() / "records.jsonl";
    const std::string first = point(1).to_json().dump() + "\n", whole = first + point(2).to_json().dump() + "\n";
    for (size_t size = first.size(); size <= whole.size(); size += size + 12 < whole.size() ? 7 : 1) {
        CAPTURE(size);
        write_file_atomically(file, whole.substr(0, size));
        const std::string kept = size + 1 >= whole.size() ? "1 2" : "1";
        CHECK(outline(run.path()) == kept);
        write_part(run.path(), {}, {point(3)});
        CHECK(outline(run.path()) == kept + " 3");
        CHECK(load_run(run.path()).warnings.empty());
        CHECK(read_file(file).starts_with(whole.substr(0, size)));
    }
}

TEST_CASE("a writer goes on after the disk was full") {
    const TempFolder run;
    RunWriter writer(run.path(), {}, false);
    writer.append(point(1));
    rlimit before{};
    getrlimit(RLIMIT_FSIZE, &before);
    const rlimit full{fs::file_size(run.path() / "records.jsonl") + 20, before.rlim_max};
    std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &full);
    const std::string error = testing::error_of([&] { writer.append(point(2)); });
    setrlimit(RLIMIT_FSIZE, &before);
    CHECK_SAYS(error, "records.jsonl: File too large");
    writer.append(point(3));
    CHECK(outline(run.path()) == "1 3");
}

TEST_CASE("a damaged line is named, and the rest is read") {
    const TempFolder run;
    write_file_atomically(run.path() / "records.jsonl", "\n{oops\n{\"format\": 1}\n" + point(1).to_json().dump());
    CHECK(outline(run.path()) == "1");
    CHECK_SAYS(load_run(run.path()).warnings.at(0), "records.jsonl:2: left out 2 damaged lines");
}

TEST_CASE("what is no run, or a later one, is refused") {
    const TempFolder run;
    CHECK_FAILS(load_run(run.path()), "holds no run");
    CHECK_FAILS(load_run(run.path() / "none"), "no such folder");
    write_file_atomically(run.path() / "records.jsonl", point(1).to_json().set("format", 2).dump());
    CHECK_THROWS_AS(load_run(run.path()), Refusal);
    write_file_atomically(run.path() / "run.json", R"({"format": 3})");
    CHECK_FAILS(load_run(run.path()), "format 3");
}

TEST_CASE("a run is never overwritten, nor written twice at once") {
    const TempFolder run;
    const RunWriter first(run.path(), Shard{1, 2}, false), second(run.path(), Shard{2, 2}, false);
    CHECK_FAILS(RunWriter(run.path(), Shard{1, 2}, false), "--resume");
    CHECK_FAILS(RunWriter(run.path(), Shard{3, 3}, false), "--resume");
    CHECK_FAILS(RunWriter(run.path(), {}, false), "--resume");
    CHECK_FAILS(RunWriter(run.path(), Shard{1, 2}, true), "another kernelab");
    CHECK(make_run_folder(run.path(), "../a b") != make_run_folder(run.path(), "../a b"));
    CHECK(make_run_folder(run.path(), "../a b").parent_path() == run.path());
}

TEST_CASE("shards are read as one, and those that are missing or unfinished are named") {
    const TempFolder run;
    write_part(run.path(), Shard{2, 6}, {point(2, "a")});
    write_part(run.path(), Shard{6, 6}, {point(1, "a", "other")}, false);
    StoredRun stored = load_run(run.path());
    CHECK(join(stored.warnings, "; ") == "shards 1, 3-5 of 6 are missing; shard 6 of 6 is unfinished");
    CHECK(stored.manifest["complete"] == Json(false));
    CHECK(stored.manifest["devices"].items().size() == 2);

    write_part(run.path(), {}, {point(2, "b"), point(3, "b")});
    stored = load_run(run.path());
    CHECK(outline(run.path()) == "1a 2b 3b");
    CHECK(stored.warnings.empty());
    CHECK(stored.manifest["complete"] == Json(true));

    write_part(run.path(), Shard{1, 6}, {}, false, "2031-01-01T00:00:00Z");
    CHECK(load_run(run.path()).manifest["complete"] == Json(false));
}

TEST_CASE("a shard is I/N") {
    CHECK(parse_shard("2/8") == Shard{2, 8});
    for (const char* text : {"0/4", "5/4", "2", "a/b", "1/2/3", "1/99999999999"})
        CHECK_FAILS(parse_shard(text), "I from 1 to N");
}

TEST_CASE("sources keep their places relative to each other, and an edit keeps the old ones") {
    const TempFolder run;
    const auto [folder, root] =
        store_sources(run.path(), {{"/p/configs/a.toml", "1"}, {"/p/configs/../src/a.cu", "2"}});
    CHECK(root == "/p");
    CHECK(store_sources(run.path(), {{"/q/src/a.cu", "2"}, {"/q/configs/a.toml", "1"}}).first == folder);
    CHECK(store_sources(run.path(), {{"/p/configs/a.toml", "1"}, {"/p/src/a.cu", "3"}}).first != folder);
    CHECK(read_file(run.path() / folder / "src/a.cu") == "2");
}
