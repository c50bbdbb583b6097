#pragma once

#include <kernelab/reporter.h>

#include <deque>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "base/json.hpp"

namespace kernelab {

using Fields = std::vector<const kernelab_field*>;

/// Makes the fields that a reporter reads. They stay where they are for as long as the store lives.
class FieldStore {
  public:
    kernelab_field* add(std::string_view key, const Json& value, kernelab_role role = KERNELAB_INFO);
    /// `type` is KERNELAB_LIST or KERNELAB_OBJECT.
    kernelab_field* add_group(std::string_view key, kernelab_type type, Fields items);
    kernelab_field* add_reals(std::string_view key, const std::vector<double>& numbers);

    /// A copy of the text, shared by all who ask for the same.
    const char* keep(std::string_view text);

  private:
    kernelab_field* blank(std::string_view key, kernelab_type type);

    std::deque<kernelab_field> fields_;
    std::deque<Fields> groups_;
    std::deque<std::vector<double>> reals_;
    std::deque<std::string> texts_;
    std::unordered_set<std::string_view> names_;  ///< Those of `texts_` that keep() has made.
};

/// The reverse of FieldStore::add. Roles are lost.
Json field_to_json(const kernelab_field* field);

}  // namespace kernelab
