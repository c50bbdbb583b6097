#include "sqlite/database.hpp"

#include <stdexcept>

namespace kernelab::plugin {
namespace {

/// The text is not copied: it outlives the statement's run.
int bind_text(sqlite3_stmt* statement, int place, std::string_view text) {
    return sqlite3_bind_text64(statement, place, text.data(), text.size(), nullptr, SQLITE_UTF8);
}

int bind_value(sqlite3_stmt* statement, int place, const Database::Value& value) {
    if (const auto* text = std::get_if<std::string>(&value)) return bind_text(statement, place, *text);
    if (const auto* number = std::get_if<int64_t>(&value)) return sqlite3_bind_int64(statement, place, *number);
    const Field field = std::get<Field>(value);
    switch (field.type()) {
        case KERNELAB_BOOLEAN:
        case KERNELAB_INTEGER: return sqlite3_bind_int64(statement, place, field.raw()->value.integer);
        case KERNELAB_REAL: return sqlite3_bind_double(statement, place, field.number());
        case KERNELAB_TEXT: return bind_text(statement, place, field.text());
        default: return sqlite3_bind_null(statement, place);
    }
}

}  // namespace

Database::Database(const std::string& path) : path_(path) {
    sqlite3* connection = nullptr;
    const int result = sqlite3_open(path.c_str(), &connection);
    connection_.reset(connection);
    check(result);
    // Several jobs may finish at once and share one history.
    constexpr int patience_ms = 60'000;
    sqlite3_busy_timeout(connection, patience_ms);
}

void Database::check(int result) const {
    if (result != SQLITE_OK && result != SQLITE_ROW && result != SQLITE_DONE)
        throw std::runtime_error(path_ + ": " + sqlite3_errmsg(connection_.get()));
}

void Database::run_script(const char* sql) { check(sqlite3_exec(connection_.get(), sql, nullptr, nullptr, nullptr)); }

int64_t Database::run(const char* sql, std::initializer_list<Value> values) {
    auto& kept = statements_[sql];
    if (!kept) {
        sqlite3_stmt* prepared = nullptr;
        check(sqlite3_prepare_v2(connection_.get(), sql, -1, &prepared, nullptr));
        kept.reset(prepared);
    }
    int place = 0;
    for (const Value& value : values) check(bind_value(kept.get(), ++place, value));
    const int result = sqlite3_step(kept.get());
    check(result);
    const int64_t first = result == SQLITE_ROW ? sqlite3_column_int64(kept.get(), 0) : 0;
    sqlite3_reset(kept.get());
    return first;
}

}  // namespace kernelab::plugin
