#include "sim/exec/tally.hpp"

#include <algorithm>
#include <cmath>

#include "base/format.hpp"

namespace kernelab::sim {
namespace {

constexpr size_t max_findings = 8;

double ratio(uint64_t part, uint64_t whole) { return static_cast<double>(part) / static_cast<double>(whole); }

/// "32", "4.5".
std::string mean(uint64_t total, uint64_t count) {
    return formatted("{:g}", std::round(10 * ratio(total, count)) / 10);
}

/// A line leaves out what it never did. In the totals, no access at all counts as no waste.
Json metrics(const Tally& tally, bool is_total) {
    Json json = Json::object();
    const auto count = [&](const char* name, Tally::Counter counter) {
        if (is_total || tally[counter] != 0) json.set(name, tally[counter]);
    };
    const auto share = [&](const char* name, Tally::Counter part, Tally::Counter whole, double if_none) {
        if (is_total || tally[whole] != 0)
            json.set(name, tally[whole] != 0 ? ratio(tally[part], tally[whole]) : if_none);
    };
    count("global_load_sectors", Tally::load_sectors);
    count("global_store_sectors", Tally::store_sectors);
    share("global_load_efficiency", Tally::load_ideal_sectors, Tally::load_sectors, 1);
    share("global_store_efficiency", Tally::store_ideal_sectors, Tally::store_sectors, 1);
    count("shared_bank_conflicts", Tally::bank_conflicts);
    count("divergent_branches", Tally::divergent_branches);
    share("active_lanes", Tally::lanes, Tally::instructions, 0);
    count("constant_replays", Tally::constant_replays);
    count("barriers", Tally::barriers);
    count("instructions", Tally::instructions);
    return json;
}

/// `waste` ranks findings of all kinds: the extra sectors, passes or instruction slots.
struct Finding {
    uint64_t waste;
    std::string text;
};

void find_waste(const std::string& place, const Tally& tally, std::vector<Finding>& findings) {
    // Waste of under a fifth, as at the ragged end of an array, is not worth a sentence.
    const auto report = [&](uint64_t waste, uint64_t needed, const std::string& text) {
        if (5 * waste > needed) findings.push_back({waste, formatted("{}: {}", place, text)});
    };
    for (const int first : {Tally::load_requests, Tally::store_requests}) {
        const uint64_t requests = tally[first], sectors = tally[first + 1], ideal = tally[first + 2];
        if (requests == 0) continue;
        report(
            sectors - ideal, ideal,
            formatted("{} touch {} sectors a request; {} would do", first == Tally::load_requests ? "loads" : "stores",
                      mean(sectors, requests), mean(ideal, requests)));
    }
    if (const uint64_t conflicts = tally[Tally::bank_conflicts], requests = tally[Tally::shared_requests]; conflicts) {
        report(conflicts, requests,
               formatted("shared memory has {} bank conflicts a request; each costs another pass",
                         mean(conflicts, requests)));
    }
    if (const uint64_t replays = tally[Tally::constant_replays], requests = tally[Tally::constant_requests]; replays) {
        report(replays, requests,
               formatted("constant reads ask for {} addresses a request, which are served one at a time",
                         mean(replays + requests, requests)));
    }
    const uint64_t divergent = tally[Tally::divergent_branches], busy = tally[Tally::lanes] / warp_size;
    const uint64_t idle = tally[Tally::instructions] - busy;
    if (divergent != 0) {
        report(divergent, tally[Tally::branches],
               formatted("the lanes of a warp take different ways at {}% of these branches",
                         mean(100 * divergent, tally[Tally::branches])));
    }
    if (idle > busy) {
        report(idle, busy,
               formatted("runs with {} of 32 lanes active", mean(tally[Tally::lanes], tally[Tally::instructions])));
    }
}

}  // namespace

Tally& Tally::operator+=(const Tally& other) {
    for (int counter = 0; counter < size; ++counter) counts[counter] += other.counts[counter];
    return *this;
}

void Profile::add(const Program& program, const LaunchTally& tally) {
    std::vector<Tally> lines = tally.lines;
    for (const Function& function : program.functions) {
        LaunchTally::Segment segment;
        for (const Instruction& instruction : function.code) {
            if (instruction.segment_length != 0) segment = tally.segments[instruction.segment];
            if (!instruction.is_counted) continue;
            Tally& line = lines[instruction.line];
            line[Tally::instructions] += segment.runs;
            line[Tally::lanes] += segment.lanes;
            if ((instruction.guard && instruction.flow != Flow::next) || instruction.flow == Flow::table) {
                line[Tally::branches] += segment.runs;
            }
        }
    }
    for (size_t index = 0; index < lines.size(); ++index) {
        const SourceLine& line = program.lines[index];
        if (lines[index][Tally::instructions] != 0) lines_[{line.file, line.number}] += lines[index];
    }
}

Counters Profile::report() const {
    Counters counters{.lines = Json::array()};
    Tally total;
    std::vector<Finding> findings;
    for (const auto& [place, tally] : lines_) {
        total += tally;
        const SourceLine line{place.first, place.second};
        if (line.number == 0) continue;
        Json entry;
        entry.set("file", line.file).set("line", line.number);
        const Json counts = metrics(tally, false);
        for (const Json::Member& member : counts.members()) entry.set(member.first, member.second);
        counters.lines.push(std::move(entry));
        find_waste(line.name(), tally, findings);
    }
    counters.totals = metrics(total, true);

    std::ranges::stable_sort(findings, std::greater(), &Finding::waste);
    for (Finding& finding : findings) {
        // Against the whole run, a hundredth is noise.
        if (counters.findings.size() == max_findings || 100 * finding.waste < total[Tally::instructions]) break;
        counters.findings.push_back(std::move(finding.text));
    }
    return counters;
}

}  // namespace kernelab::sim
