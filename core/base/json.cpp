#include "base/json.hpp"

#include "base/error.hpp"
#include "base/format.hpp"

namespace kernelab {

Json::Json() = default;
Json::Json(bool value) : value_(value) {}
Json::Json(int64_t value) : value_(value) {}
Json::Json(double value) : value_(value) {}
Json::Json(std::string value) : value_(std::move(value)) {}
Json::Json(std::string_view value) : value_(std::string(value)) {}
Json::Json(const char* value) : value_(std::string(value)) {}
Json::Json(Array value) : value_(std::move(value)) {}
Json::Json(Object value) : value_(std::move(value)) {}
Json::Json(const Json& other) = default;
Json::Json(Json&& other) noexcept = default;
Json& Json::operator=(const Json& other) = default;
Json& Json::operator=(Json&& other) noexcept = default;
Json::~Json() = default;

template <class T>
const T& Json::as(const char* what) const {
    if (const T* value = std::get_if<T>(&value_)) return *value;
    throw Error(formatted("expected {}, found {}", what, dump().substr(0, 60)));
}

bool Json::boolean() const { return as<bool>("true or false"); }
int64_t Json::integer() const { return as<int64_t>("an integer"); }
double Json::number() const { return is_integer() ? static_cast<double>(integer()) : as<double>("a number"); }
const std::string& Json::text() const { return as<std::string>("text"); }

const Json::Array& Json::items() const {
    static const Array none;
    return is_null() ? none : as<Array>("a list");
}

const Json::Object& Json::members() const {
    static const Object none;
    return is_null() ? none : as<Object>("an object");
}

std::vector<std::string> Json::texts() const {
    std::vector<std::string> result;
    for (const Json& item : items()) result.push_back(item.text());
    return result;
}

const Json& Json::operator[](std::string_view key) const {
    static const Json null;
    for (const auto& [name, value] : members())
        if (name == key) return value;
    return null;
}

Json& Json::set(std::string_view key, Json value) {
    if (is_null()) value_ = Object{};
    auto& object = std::get<Object>(value_);
    for (auto& [name, old] : object) {
        if (name != key) continue;
        old = std::move(value);
        return *this;
    }
    object.emplace_back(key, std::move(value));
    return *this;
}

Json& Json::push(Json value) {
    if (is_null()) value_ = Array{};
    std::get<Array>(value_).push_back(std::move(value));
    return *this;
}

bool Json::operator==(const Json& other) const { return value_ == other.value_; }

}  // namespace kernelab
