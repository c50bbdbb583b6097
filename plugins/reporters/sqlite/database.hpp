// The little of SQLite that the reporter needs. Every failure throws, with SQLite's own message.
#pragma once

#include <sqlite3.h>

#include <initializer_list>
#include <map>
#include <memory>
#include <variant>

#include "common/records.hpp"

namespace kernelab::plugin {

class Database {
  public:
    /// A missing field is NULL.
    using Value = std::variant<Field, std::string, int64_t>;

    explicit Database(const std::string& path);

    void run_script(const char* sql);
    /// Runs one statement, with the values bound to its question marks. Returns the first column of its first row,
    /// or 0. Statements are kept by the address of their text: pass a literal.
    int64_t run(const char* sql, std::initializer_list<Value> values = {});
    int64_t last_row() const { return sqlite3_last_insert_rowid(connection_.get()); }

  private:
    struct Close {
        void operator()(sqlite3* connection) const { sqlite3_close(connection); }
        void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
    };

    void check(int result) const;

    std::string path_;
    std::unique_ptr<sqlite3, Close> connection_;
    std::map<const char*, std::unique_ptr<sqlite3_stmt, Close>> statements_;
};

}  // namespace kernelab::plugin
