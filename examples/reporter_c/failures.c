/* A reporter in plain C: a line for each point that failed.
 *
 *     cmake -B build -DCMAKE_PREFIX_PATH=WHERE_KERNELAB_IS && cmake --build build
 *     kernelab run reduction --report build/reporter-failures.so
 */
#include <kernelab/reporter.h>
#include <stdio.h>

static int has_failed(const kernelab_field* record) {
    const char* status = kernelab_text(kernelab_get(record, "status"));
    return strcmp(status, "ok") != 0 && strcmp(status, "unchecked") != 0 && strcmp(status, "skipped") != 0;
}

static void write_point(const kernelab_report* report, const kernelab_field* record) {
    kernelab_print(report, kernelab_text(kernelab_get(report->options, "prefix")));
    kernelab_print(report, kernelab_text(kernelab_get(record, "variant")));
    /* Fields describe themselves, so this works for any experiment's axes. */
    for (size_t i = 0; i < kernelab_count(record); ++i) {
        const kernelab_field* field = kernelab_item(record, i);
        if (field->role != KERNELAB_PROBLEM && field->role != KERNELAB_TUNE) continue;
        kernelab_print(report, " ");
        kernelab_print(report, field->key);
        kernelab_print(report, "=");
        kernelab_print(report, report->to_json(report, field));
    }
    kernelab_print(report, ": ");
    kernelab_print(report, kernelab_text(kernelab_get(record, "status")));
    kernelab_print(report, "\n");
}

static int write_failures(const kernelab_report* report) {
    size_t failures = 0;
    for (size_t i = 0; i < kernelab_count(report->records); ++i) {
        const kernelab_field* record = kernelab_item(report->records, i);
        if (!has_failed(record)) continue;
        write_point(report, record);
        ++failures;
    }
    char total[80];
    snprintf(total, sizeof total, "%zu of %zu points failed\n", failures, kernelab_count(report->records));
    kernelab_print(report, total);
    return 0;
}

const kernelab_reporter* kernelab_reporter_entry(void) {
    static const kernelab_option prefix = {sizeof prefix, "prefix", "What each line begins with", ""};
    static const kernelab_option* const options[] = {&prefix, NULL};
    static const kernelab_reporter reporter = {
        KERNELAB_REPORTER_HEAD,
        .description = "A line for each point that failed",
        .options = options,
        .report = write_failures,
    };
    return &reporter;
}
