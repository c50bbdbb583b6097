#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/json.hpp"
#include "landscape.hpp"

namespace kernelab {
namespace {

std::string read_unzipped(const std::string& path) {
    const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rb"), gzclose);
    if (!file) throw Error("cannot read " + path + ": " + last_system_error());
    std::string text, piece(size_t{1} << 16, '\0');
    while (const int size = gzread(file.get(), piece.data(), piece.size())) {
        if (size < 0) throw Error(path + " is damaged");
        text.append(piece, 0, size);
    }
    return text;
}

std::optional<double> time_of(const Json& result) {
    if (result["invalidity"] != Json("correct")) return std::nullopt;
    for (const Json& measurement : result["measurements"].items())
        if (measurement["name"] == Json("time") && measurement["value"].is_number())
            return measurement["value"].number();
    return std::nullopt;
}

/// The values that occur, numbers in rising order, as a user would list them.
Json::Array values_of(const std::string& name, const Json::Array& results) {
    Json::Array values;
    for (const Json& result : results)
        if (const Json& value = result["configuration"][name]; std::count(values.begin(), values.end(), value) == 0)
            values.push_back(value);
    if (std::all_of(values.begin(), values.end(), [](const Json& value) { return value.is_number(); }))
        std::sort(values.begin(), values.end(), [](const Json& a, const Json& b) { return a.number() < b.number(); });
    return values;
}

}  // namespace

Landscape read_measured_space(const std::string& path) {
    const Json file = Json::parse(read_unzipped(path));
    const Json::Array& results = file["results"].items();
    if (results.empty()) throw Error(path + " has no results");

    Landscape landscape{.name = fs::path(path).filename().string(), .best = INFINITY};
    std::vector<Choice> choices(results.size());
    for (const Json::Member& parameter : results.front()["configuration"].members()) {
        const Json::Array values = values_of(parameter.first, results);
        std::vector<double>& axis = landscape.space.axes.emplace_back();
        for (const Json& value : values) axis.push_back(value.is_number() ? value.number() : NAN);
        for (size_t index = 0; index < results.size(); ++index) {
            const Json& value = results[index]["configuration"][parameter.first];
            choices[index].push_back(std::find(values.begin(), values.end(), value) - values.begin());
        }
    }

    const auto times = std::make_shared<std::map<Choice, std::optional<double>>>();
    for (size_t index = 0; index < results.size(); ++index) {
        const std::optional<double> time = (*times)[choices[index]] = time_of(results[index]);
        landscape.best = std::min(landscape.best, time.value_or(INFINITY));
    }
    // The file does not hold the conditions, but it lists every point that met them.
    landscape.space.allows = [times](const Choice& choice, size_t depth) {
        const Choice prefix(choice.begin(), choice.begin() + static_cast<ptrdiff_t>(depth));
        const auto first = times->lower_bound(prefix);
        return first != times->end() && std::equal(prefix.begin(), prefix.end(), first->first.begin());
    };
    landscape.cost = [times](const Choice& choice) { return times->at(choice); };
    return landscape;
}

}  // namespace kernelab
