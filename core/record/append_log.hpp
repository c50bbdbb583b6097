#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "base/files.hpp"

namespace kernelab {

/// A file of lines that only grows. A line is with the operating system when `append` returns, and a thread sends
/// it on to the disk within a second, so that a sweep of quick points does not wait for each. Throws StorageError.
class AppendLog {
  public:
    /// Throws Refusal if the file exists and `may_exist` is false, or if another process has it open as a log.
    AppendLog(fs::path path, bool may_exist);
    ~AppendLog();

    /// The text holds no newline. After a failure, the next line still starts on a line of its own.
    void append(std::string_view text);

  private:
    void claim();
    bool ends_mid_line() const;
    void sync_until_closed();
    [[noreturn]] void fail(const std::string& cause) const;

    fs::path path_;
    Descriptor file_;
    bool torn_ = false;

    std::mutex mutex_;
    std::condition_variable closing_changed_;
    bool closing_ = false, dirty_ = false;
    std::string sync_error_;  ///< A network file system may report a full disk only then.
    std::thread syncer_;
};

}  // namespace kernelab
