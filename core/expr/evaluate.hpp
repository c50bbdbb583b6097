#pragma once

#include <optional>
#include <string>
#include <vector>

#include "expr/syntax.hpp"

namespace kernelab::expr {

/// Gives names their values. This base class has none but the built-in constants.
class Scope {
  public:
    virtual ~Scope() = default;

    virtual std::optional<Value> find(const std::string& name) const;
    /// The expression that the name stands for, if it is one. It may then depend on the element index.
    virtual const Node* definition(const std::string& name) const;
    virtual std::vector<int64_t> shape(const std::string& buffer) const;
    /// Only a scope that holds data on the host has elements.
    virtual Value element(const std::string& buffer, const std::string& field, int64_t index) const;
};

/// Throws Error, naming the cause.
Value evaluate(const Node& node, const Scope& scope);

/// The product of the extents. Throws Error if it overflows.
int64_t element_count(const std::vector<int64_t>& shape);

}  // namespace kernelab::expr
