#pragma once

#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "base/files.hpp"
#include "jit/compiler.hpp"
#include "support/errors.hpp"

namespace kernelab::testing {

/// A folder of sources with a cache of its own. Each call reads the files anew, as a new run would.
struct Project {
    Project() {
        request.source = folder.path() / "a.cu";
        request.kernels = {"k"};
        request.arch = "sm_90";
    }

    void write(const std::string& name, std::string_view text) const {
        write_file_atomically(folder.path() / name, text);
    }

    Compiled compile() const {
        SourceStore sources;
        return Compiler(sources, cache.path()).compile(request);
    }

    Compiled compile(std::string_view source) const {
        write_file_atomically(request.source, source);
        return compile();
    }

    std::string key() const {
        SourceStore sources;
        return Compiler(sources, cache.path()).key(request);
    }

    TempFolder folder, cache;
    CompileRequest request;
};

/// "ok direct", or the status and the message.
inline std::string outcome(const Compiled& compiled) {
    return std::string(to_string(compiled.status)) + ' ' +
           (compiled.status == Status::ok ? compiled.route : compiled.message);
}

}  // namespace kernelab::testing
