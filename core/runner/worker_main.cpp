#include "runner/worker_main.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <future>
#include <thread>

#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "cuda/open.hpp"
#include "runner/channel.hpp"
#include "runner/gpu_turn.hpp"
#include "runner/job.hpp"
#include "sim/simulator.hpp"

namespace kernelab {
namespace {

constexpr int channel_descriptor = 3;

/// Skips destructors: freeing memory under a kernel that never ends would wait for ever.
[[noreturn]] void leave() {
    std::fflush(nullptr);
    _exit(0);
}

/// The kernel ends a worker with its parent, but not one that a profiler has started.
void leave_with_parent() {
    std::thread([] {
        pollfd hangup{.fd = channel_descriptor, .events = POLLRDHUP};
        while (poll(&hangup, 1, -1) <= 0) continue;
        _exit(0);
    }).detach();
}

/// The worker's copy of the job and its files.
struct Session {
    Session(const Json& description, std::string_view files)
        : job(Job::from_json(description)), compiler(sources, job.cache) {
        sources.import(files);
    }

    Job job;
    SourceStore sources;
    Compiler compiler;
};

void serve_compiles(Channel& channel) {
    // The device's worker must never wait for a core: it feeds the GPU.
    (void)!nice(5);
    std::optional<Session> session;
    while (const auto message = channel.receive()) {
        if (message->head.has("job")) {
            session.emplace(message->head["job"], message->body);
            continue;
        }
        session->sources.import(message->body);
        session->compiler.compile(request_from_json(message->head["compile"]));
        channel.send(Json().set("done", true));
    }
}

class DeviceServer {
  public:
    DeviceServer(Channel& channel, const std::string& role) : channel_(channel) {
        if (role.starts_with("sim:")) {
            device_ = make_simulator(static_cast<int>(parse_integer(role.substr(4)).value_or(1)));
            channel.send(Json().set("device", device_->info().to_json()).set("gpus", 0));
            return;
        }
        // The parent can start compiling as soon as it knows the GPU, long before there is a context.
        const std::vector<DeviceInfo> gpus = list_gpus();
        const auto ordinal = static_cast<size_t>(parse_integer(role).value_or(0));
        if (ordinal >= gpus.size())
            throw Refusal(formatted("there is no GPU {}: this machine shows {}", ordinal, counted(gpus.size(), "GPU")));
        channel.send(Json().set("device", gpus[ordinal].to_json()).set("gpus", gpus.size()));
        const GpuTurn turn(gpus[ordinal].uuid, [this] { say_waiting(); });
        device_ = open_gpu(static_cast<int>(ordinal), own_compiler_);
        processes_ = std::async(std::launch::async, count_processes, gpus[ordinal]);
    }

    void serve() {
        while (const auto message = channel_.receive()) {
            if (message->head.has("stop")) break;
            if (message->head.has("job")) {
                start(*message);
                continue;
            }
            session_->sources.import(message->body);
            std::optional<GpuTurn> turn;
            if (device_->gpu() != nullptr) turn.emplace(device_->info().uuid, [this] { say_waiting(); });
            Json reply = carry_out(message->head);
            std::fflush(stdout);
            if (processes_.valid() && processes_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
                channel_.send(Json().set("processes", processes_.get().value_or(0)));
            const bool spent = device_->gpu() != nullptr && device_->gpu()->broken();
            channel_.send(reply.set("done", true).set("spent", spent));
            if (spent) leave();
        }
        // A profiler writes its results when the program ends in the ordinary way.
        if (processes_.valid()) processes_.wait();
        std::exit(0);
    }

  private:
    void start(const Message& message) {
        bench_.reset();
        session_.emplace(message.head["job"], message.body);
        experiments_ = load_experiments(session_->job, session_->sources);
        bench_.emplace(*device_, session_->compiler, session_->sources, session_->job.trial,
                       [this](double seconds) { allow(seconds); });
    }

    static Point point_from(const Json& order) {
        std::vector<int64_t> places;
        for (const Json& place : order.items()) places.push_back(place.integer());
        return Point::from_order(places);
    }

    Json carry_out(const Json& task) {
        allowed_ = 0;
        Json reply, records = Json::array();
        if (task.has("run")) {
            const Point point = point_from(task["run"]);
            const auto best = task.has("best_us") ? std::optional(task["best_us"].number()) : std::nullopt;
            const Outcome outcome =
                bench_->run(experiments_.at(point.experiment), point, task["in_sweep"].boolean(), best);
            records.push(outcome.record.to_json());
            reply.set("for_all_tunings", outcome.for_all_tunings);
        } else {
            std::vector<Point> points;
            for (const Json& order : task["finals"].items()) points.push_back(point_from(order));
            for (const Record& record : bench_->run_finals(experiments_.at(points.at(0).experiment), points))
                records.push(record.to_json());
        }
        return reply.set("records", std::move(records));
    }

    void allow(double seconds) {
        if (seconds == allowed_ && since_allowed_.seconds() < 1) return;
        allowed_ = seconds;
        since_allowed_.restart();
        channel_.send(Json().set("allow", seconds));
    }

    void say_waiting() { channel_.send(Json().set("waiting", true)); }

    Channel& channel_;
    SourceStore no_sources_;
    Compiler own_compiler_{no_sources_, default_cache_folder()};
    std::unique_ptr<Device> device_;
    std::future<std::optional<int>> processes_;
    std::optional<Session> session_;
    std::vector<Experiment> experiments_;
    std::optional<Workbench> bench_;
    double allowed_ = 0;
    Stopwatch since_allowed_;
};

}  // namespace

void worker_main(const std::string& role) {
    // The parent decides when to stop. A worker that died of a signal sent to the whole job would look like a fault.
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) std::signal(number, SIG_IGN);
    if (fcntl(channel_descriptor, F_SETFD, FD_CLOEXEC) != 0) throw Refusal("only kernelab itself starts a worker");
    Channel channel{Descriptor(channel_descriptor)};
    leave_with_parent();
    const auto report = [&](const std::exception& error, int status) {
        channel.send(Json().set("error", error.what()).set("status", status));
    };
    try {
        if (role == "compile") {
            serve_compiles(channel);
        } else {
            DeviceServer(channel, role).serve();
        }
    } catch (const StorageError& error) {
        report(error, 3);
    } catch (const Refusal& error) {
        report(error, 2);
    } catch (const std::exception& error) {
        report(error, 1);
    }
    leave();
}

}  // namespace kernelab
