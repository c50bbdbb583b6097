// A history across runs. Each run goes in as one transaction, and users' text only ever as bound values.
#include <stdexcept>

#include "common/json.hpp"
#include "sqlite/database.hpp"

namespace kernelab::plugin {
namespace {

// As schema.sql sets them.
constexpr int64_t application_id = 0x4b4c4142;
constexpr int64_t schema_version = 1;

constexpr const char* schema =
#include "schema.sql.inc"
    ;

void ensure_schema(Database& database, const std::string& path) {
    const int64_t owner = database.run("PRAGMA application_id");
    if (owner == 0 && database.run("SELECT count(*) FROM sqlite_master") == 0) return database.run_script(schema);
    if (owner != application_id) throw std::runtime_error(path + " is another program's database; name a new file");
    if (const int64_t version = database.run("PRAGMA user_version"); version != schema_version)
        throw std::runtime_error(path + " has schema version " + std::to_string(version) +
                                 ", and this kernelab writes version " + std::to_string(schema_version));
}

int64_t insert_run(Database& database, const Report& report) {
    const std::string folder = report.folder();
    const std::string name = split(folder, '/').back();
    const std::string started = report.run()["started"].display();
    const std::string host = report.run()["host"].display();
    database.run("DELETE FROM runs WHERE name = ? AND started = ? AND host = ?", {name, started, host});
    database.run("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                 {name, started, host, report.option("label"), folder, int64_t{caveats(report).empty()},
                  report.json(report.run())});
    return database.last_row();
}

void insert_point(Database& database, const Report& report, int64_t run, Field record) {
    database.run(
        "INSERT INTO points VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        {run, record["id"], record["experiment"], record["variant"], json_of_role(report, record, KERNELAB_PROBLEM),
         json_of_role(report, record, KERNELAB_TUNE), record["device"], record["status"], record["message"],
         record.metric("time_us"), record["best"], record["vs_baseline"], report.json(record)});
    const int64_t point = database.last_row();
    for (const Field metric : record.all(KERNELAB_METRIC))
        database.run("INSERT INTO metrics VALUES (?, ?, ?, ?)",
                     {point, std::string(metric.key()), metric, std::string(metric.unit())});
}

void store_run(const Report& report) {
    Database database(report.path());
    database.run_script("PRAGMA foreign_keys = ON; BEGIN IMMEDIATE");
    ensure_schema(database, report.path());
    const int64_t run = insert_run(database, report);
    for (const Field record : report.records()) insert_point(database, report, run, record);
    for (const Field claim : report.claims())
        database.run("INSERT INTO claims VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                     {run, claim["experiment"], claim["device"], claim["says"], claim["metric"], claim["verdict"],
                      claim["ratio"], claim["detail"]});
    database.run_script("COMMIT");
}

}  // namespace
}  // namespace kernelab::plugin

KERNELAB_REPORTER(Reporter("Adds the run to an SQLite database, for a history across runs", store_run)
                      .default_path("results.sqlite")
                      .option("label", "Stored with the run: a commit's hash, say", "")
                      .appends_to_path())
