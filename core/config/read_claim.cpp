#include <algorithm>

#include "base/format.hpp"
#include "config/sections.hpp"

namespace kernelab {
namespace {

Json read_selection(const Setting& table, const std::vector<std::string>& axes) {
    table.allow_keys(axes, formatted("'{}', which takes axes", table.key));
    Json selection = Json::object();
    for (const Axis& axis : read_axes(table)) {
        Json values;
        for (const expr::Value& value : axis.values) values.push(expr::to_json(value));
        selection.set(axis.name, axis.values.size() == 1 ? values.items().front() : values);
    }
    return selection;
}

}  // namespace

Json read_claim(const Setting& table, const Experiment& experiment) {
    table.allow_keys({"says", "metric", "variant", "is", "than", "than_at", "along", "at", "by"}, "a claim");
    std::vector<std::string> variants, axes = experiment.problem_names;
    for (const Variant& variant : experiment.variants) {
        variants.push_back(variant.name);
        for (const Axis& axis : variant.tune)
            if (std::count(axes.begin(), axes.end(), axis.name) == 0) axes.push_back(axis.name);
    }

    Json claim = table.to_json();
    table.require("says").text();
    table.require("variant").one_of(variants);
    if (const Setting* metric = table.find("metric")) metric->text();
    if (const Setting* than = table.find("than")) than->one_of(variants);
    if (const Setting* by = table.find("by")) {
        if (!(read_number(*by) >= 1)) by->refuse("'by' is a factor of at least 1");
        claim.set("by", read_number(*by));
    }
    for (const char* key : {"at", "than_at"})
        if (const Setting* selection = table.find(key)) claim.set(key, read_selection(*selection, axes));

    const std::string& is =
        table.require("is").one_of({"faster", "slower", "lower", "higher", "same", "rising", "falling", "flat"});
    const bool compares = claim.has("than") || claim.has("than_at");
    if (is == "rising" || is == "falling" || is == "flat") {
        table.require("along").one_of(axes);
        if (compares) table.refuse(formatted("'{}' is a trend, which takes 'along' and not 'than'", is));
    } else if (!compares || claim.has("along")) {
        table.refuse(formatted("'{}' is a comparison, which takes 'than' or 'than_at' and not 'along'", is));
    }
    return claim;
}

}  // namespace kernelab
