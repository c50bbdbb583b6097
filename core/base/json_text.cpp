#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/json.hpp"

namespace kernelab {
namespace {

using Document = nlohmann::ordered_json;

Json from_document(const Document& document, int depth) {
    if (depth > 100) throw Error("JSON is nested more than 100 deep");
    if (document.is_boolean()) return document.get<bool>();
    if (document.is_number_integer()) return document.get<int64_t>();
    if (document.is_number()) return document.get<double>();
    if (document.is_string()) return document.get<std::string>();
    if (document.is_array()) {
        Json::Array items;
        items.reserve(document.size());
        for (const Document& item : document) items.push_back(from_document(item, depth + 1));
        return items;
    }
    if (!document.is_object()) return {};
    Json::Object members;
    members.reserve(document.size());
    for (auto member = document.begin(); member != document.end(); ++member)
        members.emplace_back(member.key(), from_document(member.value(), depth + 1));
    return members;
}

Document to_document(const Json& json) {
    if (json.is_null()) return nullptr;
    if (json.is_bool()) return json.boolean();
    if (json.is_integer()) return json.integer();
    if (json.is_number()) return json.number();
    if (json.is_text()) return json.text();
    Document document = json.is_array() ? Document::array() : Document::object();
    if (json.is_array()) {
        for (const Json& item : json.items()) document.push_back(to_document(item));
    } else {
        for (const auto& [key, value] : json.members()) document[key] = to_document(value);
    }
    return document;
}

}  // namespace

Json Json::parse(std::string_view text) {
    try {
        return from_document(Document::parse(text), 0);
    } catch (const Document::exception& error) {
        throw Error(std::string("not JSON: ") + error.what());
    }
}

std::string Json::dump(int indent) const {
    return to_document(*this).dump(indent, ' ', false, Document::error_handler_t::replace);
}

}  // namespace kernelab
