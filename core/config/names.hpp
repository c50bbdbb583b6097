#pragma once

#include <set>
#include <string>
#include <vector>

#include "config/step_spec.hpp"

namespace kernelab {

/// The names that get their values once a launch's kernel is compiled.
std::set<std::string> kernel_names();

/// Follows the names that settings use, through `let` values, down to axes, buffers and built-ins.
/// Throws Refusal for an unknown name or a `let` that depends on itself.
class NameTracer {
  public:
    /// `known` has every name that is not a `let`. `forbidden` are names that exist but not here, for `reason`.
    NameTracer(std::set<std::string> known, const std::vector<NamedFormula>& lets, std::set<std::string> forbidden = {},
               std::string reason = "");

    void trace(const std::set<std::string>& names, const std::string& place);

    template <class Named>
    void trace(const Named& named) {
        trace(named.names(), named.place());
    }
    template <class Named>
    void trace(const std::optional<Named>& named) {
        if (named) trace(*named);
    }
    template <class Named>
    void trace(const std::vector<Named>& all) {
        for (const Named& named : all) trace(named);
    }
    void trace(const NamedFormula& named) { trace(named.formula); }
    void trace(const StepSpec& step);

    /// The known names that were reached.
    const std::set<std::string>& reached() const { return reached_; }
    /// The text of the `let` values that were passed on the way.
    const std::string& definitions() const { return definitions_; }

  private:
    void trace_action(const StepSpec& step);
    void trace_launch(const LaunchSpec& launch);

    std::set<std::string> known_, forbidden_, reached_, traced_lets_;
    std::string reason_, definitions_;
    const std::vector<NamedFormula>* lets_;
    std::vector<std::string> open_lets_;
};

}  // namespace kernelab
