#include "cli/command.hpp"
#include "runner/reporting.hpp"
#include "runner/worker_main.hpp"

namespace kernelab {

Command worker_command() {
    const auto run = [](const Arguments& arguments) {
        const std::string role = *arguments.get("ROLE");
        if (role != "report") worker_main(role);
        return reporter_main();
    };
    return {.name = "worker", .options = {{.name = "ROLE", .required = true}}, .run = run};
}

}  // namespace kernelab
