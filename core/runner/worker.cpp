#include "runner/worker.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "base/installation.hpp"

namespace kernelab {

Worker::Worker(const std::string& role, std::vector<std::string> wrapper) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        throw Error("cannot make a socket: " + last_system_error());
    channel_.emplace(Descriptor(ends[0]));
    const Descriptor far_end(ends[1]), nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
    // To a wrapper, /proc/self/exe would be itself.
    wrapper.insert(wrapper.end(), {wrapper.empty() ? program_to_spawn() : program_path().string(), "worker", role});
    // Standard output is for reporters alone, so what kernels print goes to standard error.
    child_ = std::make_unique<Child>(SpawnOptions{.command = wrapper,
                                                  .input = nothing.get(),
                                                  .output = STDERR_FILENO,
                                                  .channel = far_end.get(),
                                                  .own_group = true});
}

void Worker::send(const Briefing& briefing, const Json& task) {
    if (briefed_ != briefing.number) {
        channel_->send(Json().set("job", briefing.job.to_json()), briefing.sources.export_from(0));
        briefed_ = briefing.number;
        files_sent_ = briefing.sources.paths().size();
    }
    channel_->send(task, briefing.sources.export_from(files_sent_));
    files_sent_ = briefing.sources.paths().size();
    since_task_.restart();
}

std::optional<Json> Worker::receive() {
    std::optional<Message> message = channel_->receive();
    if (!message) return std::nullopt;
    if (!message->head.has("error")) return std::move(message->head);
    error_ = message->head["error"].text();
    if (message->head["status"].integer() == 2) throw Refusal(error_);
    if (message->head["status"].integer() == 3) throw StorageError(error_);
    return std::nullopt;
}

void Worker::allow(std::optional<double> seconds) {
    limit_ = seconds;
    since_limit_.restart();
}

Exit Worker::stop() {
    channel_->send(Json().set("stop", true));
    return child_->wait();
}

std::string Worker::cause_of_death() {
    const Exit exit = child_->wait();
    return error_.empty() ? exit.describe() : "failed: " + error_;
}

std::vector<Worker*> wait_for_workers(const std::vector<Worker*>& workers, int milliseconds) {
    std::vector<pollfd> descriptors;
    descriptors.reserve(workers.size());
    for (const Worker* worker : workers) descriptors.push_back({.fd = worker->descriptor(), .events = POLLIN});
    std::vector<Worker*> ready;
    if (poll(descriptors.data(), descriptors.size(), milliseconds) <= 0) return ready;
    for (size_t index = 0; index < workers.size(); ++index)
        if (descriptors[index].revents != 0) ready.push_back(workers[index]);
    return ready;
}

}  // namespace kernelab
