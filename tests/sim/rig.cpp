#include "sim/rig.hpp"

#include <doctest/doctest.h>

#include <map>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "jit/compiler.hpp"
#include "sim/simulator.hpp"

namespace kernelab::testing {
namespace {

const std::string data_folder = "tests/sim/data/";

}  // namespace

const Compiled& compile_file(const std::string& path) {
    static std::map<std::string, Compiled> done;
    if (!done.contains(path)) {
        SourceStore sources;
        done[path] =
            Compiler(sources, default_cache_folder()).compile({.source = path, .arch = "sm_80", .with_ptx = true});
    }
    if (done[path].status != Status::ok) throw Error(done[path].message);
    return done[path];
}

Rig::Rig(const std::string& file, int threads) : device(make_simulator(threads)), file_(file) {
    module =
        device->load(file.ends_with(".ptx") ? read_file(data_folder + file) : compile_file(data_folder + file).ptx);
}

Outcome Rig::launch(const std::string& kernel, Shape shape, std::vector<std::string> arguments) {
    try {
        const Operation operation{
            Launch{&module->kernel(kernel), shape.grid, shape.block, shape.shared, std::move(arguments)}};
        device->run({&operation, 1}, options);
        return {};
    } catch (const PointFailure& failure) {
        return {failure.status, failure.what()};
    }
}

std::vector<int> Rig::results(const std::string& kernel, Shape shape, size_t count) {
    const Buffer<int> out = buffer(std::vector<int>(count));
    const Outcome outcome = attempt(kernel, shape, out);
    CHECK_MESSAGE(outcome.status == Status::ok, kernel, ": ", outcome.message);
    return out.read();
}

std::string Rig::fault(const std::string& kernel, Shape shape, size_t count) {
    const Outcome outcome = attempt(kernel, shape, buffer(std::vector<int>(count)));
    CHECK_MESSAGE(outcome.status == Status::fault, kernel, ": ", outcome.message);
    return outcome.message;
}

std::string Rig::line(const std::string& marker) const {
    const std::vector<std::string> lines = split(read_file(data_folder + file_), '\n');
    for (size_t index = 0; index < lines.size(); ++index) {
        if (lines[index].ends_with("// " + marker)) return formatted("{}:{}", file_, index + 1);
    }
    throw Error(formatted("no line of {} is marked '{}'", file_, marker));
}

}  // namespace kernelab::testing
