#include <kernelab/reporter.hpp>
#include <stdexcept>

KERNELAB_REPORTER(Reporter("Throws", [](const Report& report) {
    report << "half a report";
    throw std::runtime_error("out of ink");
}))
