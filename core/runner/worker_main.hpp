// The processes that compile and that run points. They talk to the parent on descriptor 3.
//
// To a worker:    {"job"}  forget all files and start on this Job; a body holds files for the SourceStore, always
//                 {"compile": request}
//                 {"run": order, "in_sweep", "best_us"}    {"finals": [order...]}    {"stop"}
// From a worker:  {"device": DeviceInfo, "gpus": count}    first of all, from a device worker
//                 {"allow": seconds}    {"waiting"}    {"processes": count}
//                 {"done", "records", "for_all_tunings", "spent"}    a spent worker then exits
//                 {"error", "status"}    and then it exits
#pragma once

#include <string>

namespace kernelab {

/// `role` is "compile", "sim:THREADS", or the number of a GPU. It does not return.
[[noreturn]] void worker_main(const std::string& role);

}  // namespace kernelab
