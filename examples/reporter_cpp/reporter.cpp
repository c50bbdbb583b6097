// A reporter in C++: a line for each point, with one of its metrics. <kernelab/reporter.h> lists all that it can read.
//
//     cmake -B build -DCMAKE_PREFIX_PATH=WHERE_KERNELAB_IS && cmake --build build
//     kernelab run reduction --report build/reporter-brief.so --report-option brief.metric=registers
#include <kernelab/reporter.hpp>

using kernelab::plugin::Field;
using kernelab::plugin::Report;

// To fail, throw. kernelab writes the output only if this returns.
static void write_report(const Report& report) {
    const std::string metric = report.option("metric");
    for (const Field record : report.records()) {
        report << record["variant"].text();
        for (const kernelab_role role : {KERNELAB_PROBLEM, KERNELAB_TUNE})
            for (const Field axis : record.all(role)) report << " " << axis.key() << "=" << axis.display();
        report << ": " << record["status"].text();
        if (const Field value = record.metric(metric.c_str())) report << ", " << metric << " " << value.display();
        report << (record["best"].is_true() ? " (best)\n" : "\n");
    }
}

KERNELAB_REPORTER(Reporter("A line for each point", write_report).option("metric", "The metric to show", "time_us"))
