// What nvcc's host compiler gives a kernel and NVRTC does not: the standard headers, and the names from them that
// work without an #include.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "jit/source/source_tree.hpp"

namespace kernelab::jit {

/// By header name. Those of the C++ library are empty: see StandardNames.
const std::map<std::string, std::string>& stand_in_headers();
bool has_stand_in(const std::string& name);

/// For the helper_math.h of NVIDIA's samples.
std::string_view vector_math_stand_in();

/// A hash of all the stand-ins.
const std::string& stand_ins_version();

/// Declares the standard names that some code uses, and no others: whole headers would take seconds to compile.
class StandardNames {
  public:
    void scan(std::span<const Token> tokens);
    /// Declares a name that the compiler found undefined or ambiguous. False if that changes nothing.
    bool insist_on(const std::string& name);

    std::string declarations() const;

  private:
    NameSet used_;      ///< Global names, such as uint32_t and FLT_MAX.
    NameSet declared_;  ///< Those of them that the code declares itself.
    NameSet from_std_;  ///< What follows std::.
    bool uses_namespace_std_ = false;
    NameSet templates_;  ///< Library templates named without std::.
};

}  // namespace kernelab::jit
