#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace kernelab {

/// A JSON value whose objects keep their order. nlohmann/json reads and writes it in json_text.cpp; its header
/// costs seconds for each file that includes it, so the rest of the program sees only this class.
/// Asking for a type that the value does not have throws Error.
class Json {
  public:
    using Array = std::vector<Json>;
    using Member = std::pair<std::string, Json>;
    using Object = std::vector<Member>;

    Json();
    Json(bool value);
    Json(int64_t value);
    template <std::integral Integer>
    Json(Integer value) : Json(static_cast<int64_t>(value)) {}
    Json(double value);
    Json(std::string value);
    Json(std::string_view value);
    Json(const char* value);
    Json(Array value);
    Json(Object value);
    Json(const Json& other);
    Json(Json&& other) noexcept;
    Json& operator=(const Json& other);
    Json& operator=(Json&& other) noexcept;
    ~Json();

    static Json object() { return Object{}; }
    static Json array() { return Array{}; }
    template <class Range>
    static Json array_of(const Range& range) {
        return Array(range.begin(), range.end());
    }

    bool is_null() const { return std::holds_alternative<std::monostate>(value_); }
    bool is_bool() const { return std::holds_alternative<bool>(value_); }
    bool is_integer() const { return std::holds_alternative<int64_t>(value_); }
    bool is_number() const { return is_integer() || std::holds_alternative<double>(value_); }
    bool is_text() const { return std::holds_alternative<std::string>(value_); }
    bool is_array() const { return std::holds_alternative<Array>(value_); }
    bool is_object() const { return std::holds_alternative<Object>(value_); }

    bool boolean() const;
    int64_t integer() const;
    double number() const;
    const std::string& text() const;
    /// Null counts as empty for these three.
    const Array& items() const;
    const Object& members() const;
    std::vector<std::string> texts() const;

    /// The member, or null if there is none.
    const Json& operator[](std::string_view key) const;
    bool has(std::string_view key) const { return !(*this)[key].is_null(); }

    /// Adds or replaces a member, or appends an item. Null becomes an object or an array first.
    Json& set(std::string_view key, Json value);
    Json& push(Json value);

    bool operator==(const Json& other) const;

    /// Throws Error if the text is not JSON.
    static Json parse(std::string_view text);
    /// One line, unless `indent` is given. NaN and infinities become null, and invalid UTF-8 becomes U+FFFD.
    std::string dump(int indent = -1) const;
    /// Text as it is, anything else as JSON.
    std::string display() const { return is_text() ? text() : dump(); }

  private:
    template <class T>
    const T& as(const char* what) const;

    std::variant<std::monostate, bool, int64_t, double, std::string, Array, Object> value_;
};

}  // namespace kernelab
