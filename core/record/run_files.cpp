#include "record/run_files.hpp"

#include <sys/stat.h>

#include <cerrno>
#include <ctime>
#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace kernelab {
namespace {

constexpr int64_t most_shards = 100'000;

std::optional<Shard> shard_from(std::string_view text, std::string_view separator) {
    const size_t at = text.find(separator);
    if (at == std::string_view::npos) return std::nullopt;
    const auto index = parse_integer(text.substr(0, at)), count = parse_integer(text.substr(at + separator.size()));
    if (!index || !count || *index < 1 || *index > *count || *count > most_shards) return std::nullopt;
    return Shard{static_cast<int>(*index), static_cast<int>(*count)};
}

std::string infix(const std::optional<Shard>& shard) {
    return shard ? formatted(".shard-{}-of-{}", shard->index, shard->count) : "";
}

std::optional<RunPart> part_that_owns(const fs::path& file) {
    constexpr std::string_view opening = ".shard-";
    const std::string middle = file.stem().extension().string();
    RunPart part;
    if (middle.starts_with(opening)) part.shard = shard_from(middle.substr(opening.size()), "-of-");
    if (file != part.manifest_in("") && file != part.records_in("")) return std::nullopt;
    return part;
}

}  // namespace

Shard parse_shard(std::string_view text) {
    if (const auto shard = shard_from(text, "/")) return *shard;
    throw Refusal(formatted("'{}' is not a shard: write I/N, with I from 1 to N and N up to {}", text, most_shards));
}

fs::path RunPart::manifest_in(const fs::path& folder) const { return folder / ("run" + infix(shard) + ".json"); }
fs::path RunPart::records_in(const fs::path& folder) const { return folder / ("records" + infix(shard) + ".jsonl"); }

std::vector<RunPart> find_run_parts(const fs::path& folder) {
    std::set<std::pair<int, int>> shards;
    bool plain = false;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
        const std::optional<RunPart> part = part_that_owns(entry->path().filename());
        if (part && part->shard) shards.emplace(part->shard->count, part->shard->index);
        if (part && !part->shard) plain = true;
    }
    std::vector<RunPart> parts;
    parts.reserve(shards.size() + 1);
    for (const auto& [count, index] : shards) parts.push_back({Shard{index, count}});
    if (plain) parts.emplace_back();
    return parts;
}

fs::path common_folder(const std::vector<fs::path>& files) {
    fs::path root = files.empty() ? "/" : files.front().parent_path();
    for (const fs::path& file : files)
        while (*file.lexically_relative(root).begin() == "..") root = root.parent_path();
    return root;
}

std::string plain_name(std::string_view name) {
    std::string plain(name.empty() ? "run" : name.substr(0, 100));
    for (char& c : plain)
        if (!is_name_part(c) && c != '-') c = '_';
    return plain;
}

std::vector<std::string> ranges_of(const std::vector<int>& indices) {
    std::vector<std::string> ranges;
    for (size_t first = 0, last = 0; first < indices.size(); first = ++last) {
        while (last + 1 < indices.size() && indices[last + 1] == indices[last] + 1) ++last;
        ranges.push_back(std::to_string(indices[first]) + (last > first ? formatted("-{}", indices[last]) : ""));
    }
    return ranges;
}

bool holds_run(const fs::path& folder) { return !find_run_parts(folder).empty(); }

fs::path make_run_folder(const fs::path& parent, std::string_view name) {
    std::string stem = plain_name(name);
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    localtime_r(&now, &local);
    stem += formatted("-{}{:02}{:02}-{:02}{:02}{:02}", local.tm_year + 1900, local.tm_mon + 1, local.tm_mday,
                      local.tm_hour, local.tm_min, local.tm_sec);

    std::error_code ignored;
    fs::create_directories(parent, ignored);
    for (int attempt = 1;; ++attempt) {
        fs::path folder = parent / (attempt == 1 ? stem : formatted("{}-{}", stem, attempt));
        if (mkdir(folder.c_str(), 0777) == 0) return folder;
        if (errno != EEXIST)
            throw StorageError(formatted("cannot make the run folder {}: {}", folder.string(), last_system_error()));
    }
}

}  // namespace kernelab
