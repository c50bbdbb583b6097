/* Built against the copy of the first header beside it, as a reporter from that time was. Never edit either: if the
 * test that loads this fails, the host has broken every reporter that users have built. It touches every member. */
#include <stdio.h>

#include "kernelab/reporter.h"

static void dump(const kernelab_report* report, const char* indent, const kernelab_field* field) {
    char line[400];
    const int length = snprintf(line, sizeof line, "%s%s role=%u type=%u traits=%u unit=%s: ", indent, field->key,
                                field->role, field->type, field->traits, field->unit);
    char* rest = line + length;
    const size_t room = sizeof line - (size_t)length;
    if (field->size < sizeof *field) snprintf(rest, room, "too small");
    else if (field->type == KERNELAB_TEXT) snprintf(rest, room, "%.*s", (int)field->count, field->value.text);
    else if (field->type == KERNELAB_REAL) snprintf(rest, room, "%g", field->value.real);
    else if (field->type == KERNELAB_REALS) snprintf(rest, room, "last %g", field->value.reals[field->count - 1]);
    else if (field->type == KERNELAB_LIST || field->type == KERNELAB_OBJECT) snprintf(rest, room, "%zu items", field->count);
    else if (field->type != KERNELAB_NULL) snprintf(rest, room, "%lld", (long long)field->value.integer);
    kernelab_print(report, line);
    report->write(report, "\n", 1);
}

static void dump_members(const kernelab_report* report, const char* name, const kernelab_field* object) {
    for (size_t i = 0; i < kernelab_count(object); ++i) dump(report, name, kernelab_item(object, i));
}

static int check(const kernelab_report* report) {
    if (strcmp(kernelab_text(kernelab_get(report->options, "mood")), "bad") == 0) return report->fail(report, "a bad mood");
    return 0;
}

static int write_all(const kernelab_report* report) {
    if (report->size < sizeof *report || report->terminal_columns != 0) return report->fail(report, "a wrong head");
    dump_members(report, "option ", report->options);
    dump_members(report, "run ", report->run);
    dump_members(report, "record ", kernelab_item(report->records, 0));
    dump_members(report, "problem ", kernelab_item(report->problems, 0));
    dump_members(report, "claim ", kernelab_item(report->claims, 0));
    dump_members(report, "warning ", report->warnings);
    kernelab_print(report, report->to_json(report, kernelab_get(kernelab_item(report->records, 0), "steps")));
    kernelab_print(report, "\npath ");
    kernelab_print(report, report->path);
    kernelab_print(report, "\nfolder ");
    kernelab_print(report, report->folder);
    kernelab_print(report, "\n");
    return 0;
}

const kernelab_reporter* kernelab_reporter_entry(void) {
    static const kernelab_option mood = {sizeof mood, "mood", "How it feels", "fine"};
    static const kernelab_option* const options[] = {&mood, NULL};
    static const kernelab_reporter reporter = {KERNELAB_REPORTER_HEAD, "From the first ABI", "frozen.txt", options, 0, check, write_all};
    return &reporter;
}
