#include "runner/crew.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "runner/console.hpp"

namespace kernelab {

Station::Station(std::string role, std::vector<std::string> wrapper)
    : role_(std::move(role)), wrapper_(std::move(wrapper)) {
    worker();
}

int64_t Station::greet() {
    const std::optional<Json> greeting = worker_->receive();
    if (!greeting) throw Refusal("the device's worker " + worker_->cause_of_death());
    info_ = DeviceInfo::from_json((*greeting)["device"]);
    return (*greeting)["gpus"].integer();
}

Worker& Station::worker() {
    if (!worker_) worker_ = std::make_unique<Worker>(role_, wrapper_);
    return *worker_;
}

Crew::Crew(const std::string& devices, std::optional<int64_t> job_limit, const std::vector<std::string>& wrapper)
    : jobs(static_cast<int>(std::min<int64_t>(job_limit.value_or(usable_cores()), 1024))) {
    if (devices.empty()) return;
    std::vector<std::string> words = split(to_lower(devices), ',');
    for (std::string& word : words) word = trim(word);
    const auto all = [&](const auto& test) { return std::all_of(words.begin(), words.end(), test); };

    if (all([](const std::string& word) { return word == "sim"; })) {
        add_simulators(words.size());
    } else if (all([](const std::string& word) { return parse_integer(word) >= 0; })) {
        add_gpus(words, wrapper);
    } else if (words == std::vector<std::string>{"gpu"} || words == std::vector<std::string>{"all"}) {
        add_gpus({words.front() == "gpu" ? "0" : "all"}, wrapper);
    } else if (words == std::vector<std::string>{"auto"}) {
        try {
            stations.emplace_back("0", wrapper).greet();
        } catch (const Refusal& reason) {
            tell(formatted("No GPU: {}. Using the simulator, which checks and counts but does not time.",
                           reason.what()));
            stations.clear();
            add_simulators(1);
        }
    } else if (words == std::vector<std::string>{"cpu"}) {
        throw Refusal("--device cpu: the simulator is what runs kernels on the CPU; give --device sim");
    } else {
        throw Refusal(formatted("--device {}: give auto, gpu, sim, all, or GPU numbers such as 0,1{}", devices,
                                nearest_spelling(devices, {"auto", "gpu", "sim", "all"})
                                    ? suggestion(devices, {"auto", "gpu", "sim", "all"})
                                    : ""));
    }
}

void Crew::add_simulators(size_t count) {
    const size_t threads = std::max<size_t>(jobs / count, 1);
    for (size_t index = 0; index < count; ++index)
        stations.emplace_back(formatted("sim:{}", threads), std::vector<std::string>{});
    for (Station& station : stations) station.greet();
}

void Crew::add_gpus(const std::vector<std::string>& numbers, const std::vector<std::string>& wrapper) try {
    if (numbers.front() == "all") {
        const int64_t count = stations.emplace_back("0", wrapper).greet();
        for (int64_t number = 1; number < count; ++number) stations.emplace_back(std::to_string(number), wrapper);
    } else {
        for (const std::string& number : numbers) stations.emplace_back(number, wrapper);
    }
    for (Station& station : stations)
        if (station.info().name.empty()) station.greet();
} catch (const Refusal& reason) {
    if (!wrapper.empty()) throw Refusal(formatted("cannot start under {}: {}", wrapper.front(), reason.what()));
    throw Refusal(formatted("no GPU can be used: {}. --device sim runs without one", reason.what()));
}

void Crew::kill_all() {
    for (Station& station : stations)
        if (Worker* worker = station.running()) worker->kill();
    for (const auto& worker : idle_compilers) worker->kill();
}

}  // namespace kernelab
