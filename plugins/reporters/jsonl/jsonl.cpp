// One line of JSON a point, as it is stored, and nothing else.
#include <kernelab/reporter.hpp>

namespace kernelab::plugin {
namespace {

void write_lines(const Report& report) {
    for (const Field record : report.records()) report << report.json(record) << "\n";
}

}  // namespace
}  // namespace kernelab::plugin

KERNELAB_REPORTER(Reporter("One line of JSON a point", write_lines).default_path("results.jsonl"))
