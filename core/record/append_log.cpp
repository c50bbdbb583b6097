#include "record/append_log.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "base/error.hpp"
#include "base/format.hpp"
#include "record/run_files.hpp"

namespace kernelab {

AppendLog::AppendLog(fs::path path, bool may_exist) : path_(std::move(path)) {
    file_ = Descriptor(open(path_.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC | (may_exist ? 0 : O_EXCL), 0666));
    if (!file_ && errno == EEXIST) throw Refusal(formatted("{} exists already", path_.string()));
    if (!file_) fail(last_system_error());
    claim();
    torn_ = ends_mid_line();

    // The thread inherits this mask, and so leaves every signal to the program's own threads.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    syncer_ = std::thread([this] { sync_until_closed(); });
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

AppendLog::~AppendLog() {
    {
        const std::lock_guard lock(mutex_);
        closing_ = true;
    }
    closing_changed_.notify_one();
    syncer_.join();
}

/// The lock only catches a user's mistake, so a file system without locks does without. A writer that was just
/// killed may hold it for a moment longer.
void AppendLog::claim() {
    for (int attempt = 0; flock(file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; ++attempt) {
        if (attempt == 20) throw Refusal(formatted("another kernelab is writing {}", path_.string()));
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
}

bool AppendLog::ends_mid_line() const {
    const off_t size = lseek(file_.get(), 0, SEEK_END);
    char last = 0;
    return size > 0 && (pread(file_.get(), &last, 1, size - 1) != 1 || last != '\n');
}

void AppendLog::append(std::string_view text) {
    std::string line(torn_ ? torn_line_seal : "");
    line.append(text).push_back('\n');
    if (!write_all(file_.get(), line)) {
        const std::string cause = last_system_error();
        torn_ = ends_mid_line();
        fail(cause);
    }
    torn_ = false;
    const std::lock_guard lock(mutex_);
    dirty_ = true;
    if (!sync_error_.empty()) fail(sync_error_);
}

void AppendLog::sync_until_closed() {
    std::unique_lock lock(mutex_);
    while (!closing_ || dirty_) {
        closing_changed_.wait_for(lock, std::chrono::seconds(1), [this] { return closing_; });
        if (!std::exchange(dirty_, false)) continue;
        lock.unlock();
        const bool synced = fdatasync(file_.get()) == 0 || errno == EINVAL;  // EINVAL: the file system cannot.
        const std::string error = synced ? "" : last_system_error();
        lock.lock();
        if (!synced) sync_error_ = error;
    }
}

void AppendLog::fail(const std::string& cause) const {
    throw StorageError(formatted("cannot write {}: {}", path_.string(), cause));
}

}  // namespace kernelab
