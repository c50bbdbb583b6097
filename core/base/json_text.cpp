#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/json.hpp"

namespace kernelab {
namespace {

using Document = nlohmann::ordered_json;

/// Builds a Json from the parser's events. The names of its functions are nlohmann/json's.
class Builder {
  public:
    Json result;

    bool null() { return add({}); }
    bool boolean(bool value) { return add(value); }
    bool number_integer(int64_t value) { return add(value); }
    bool number_unsigned(uint64_t value) { return add(value); }
    bool number_float(double value, const std::string& /*text*/) { return add(value); }
    bool string(const std::string& value) { return add(value); }
    bool binary(const Document::binary_t& /*value*/) { return add({}); }

    bool start_object(size_t /*size*/) { return open(Json::object()); }
    bool key(const std::string& name) {
        open_.back().key = name;
        return true;
    }
    bool end_object() { return close(); }
    bool start_array(size_t /*size*/) { return open(Json::array()); }
    bool end_array() { return close(); }

    static bool parse_error(size_t /*place*/, const std::string& /*token*/, const Document::exception& error) {
        throw Error(std::string("not JSON: ") + error.what());
    }

  private:
    struct Container {
        Json contents;
        std::string key;  ///< Of an object's next member.
    };

    bool open(Json empty) {
        if (open_.size() == 100) throw Error("JSON is nested more than 100 deep");
        open_.push_back({std::move(empty)});
        return true;
    }

    bool close() {
        Json contents = std::move(open_.back().contents);
        open_.pop_back();
        return add(std::move(contents));
    }

    bool add(Json value) {
        if (open_.empty()) {
            result = std::move(value);
        } else if (Container& container = open_.back(); container.contents.is_object()) {
            container.contents.set(container.key, std::move(value));
        } else {
            container.contents.push(std::move(value));
        }
        return true;
    }

    std::vector<Container> open_;
};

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
    Builder builder;
    Document::sax_parse(text, &builder);
    return std::move(builder.result);
}

std::string Json::dump(int indent) const {
    return to_document(*this).dump(indent, ' ', false, Document::error_handler_t::replace);
}

}  // namespace kernelab
