#include "cluster/scripts.hpp"

#include "base/format.hpp"
#include "base/text.hpp"

namespace kernelab {
namespace {

// Options on sbatch's command line override these, so the user's win.
constexpr const char* opening = R"sh(#!/bin/bash
#SBATCH --job-name={}
#SBATCH --open-mode=append
#SBATCH --requeue
#SBATCH --signal=B:USR1@30
{}
run={}
cd {} || exit 3
)sh";

// A requeued job starts the script again, and --resume does the rest.
constexpr const char* resumable_run = R"sh(
# Near the time limit, stop and queue again, unless this turn finished no point.
records="$run"/{}
stored() {{ cat "$records" 2>/dev/null | wc -l; }}
before=$(stored)
out_of_time=false
trap 'out_of_time=true; kill -TERM $!' USR1

{} &
wait $!
status=$?
if $out_of_time; then
    wait $!
    status=$?
    [ "$(stored)" -gt "$before" ] && scontrol requeue "{}"
fi
)sh";

constexpr const char* shards_check = R"sh(
for shard in $(seq {0}); do
    grep -qs '^  "complete": true' "$run/run.shard-$shard-of-{0}.json" && continue
    echo "Shard $shard of {0} is unfinished. Submit again to run what is missing." >&2
    exit 1
done
)sh";

std::string open_script(const Submission& submission, const std::string& job_name) {
    const std::string gpus = submission.gpus > 0 ? formatted("#SBATCH --gres=gpu:{}\n", submission.gpus) : "";
    return formatted(opening, job_name, gpus, shell_quote(submission.folder.string()),
                     shell_quote(std::filesystem::current_path().string()));
}

}  // namespace

std::string shell_command(const std::vector<std::string>& words) {
    std::vector<std::string> quoted;
    quoted.reserve(words.size());
    for (const std::string& word : words) quoted.push_back(shell_quote(word));
    return join(quoted, " ");
}

std::string shard_script(const Submission& submission) {
    const std::string records = formatted("records.shard-$SLURM_ARRAY_TASK_ID-of-{}.jsonl", submission.shards);
    const std::string command =
        formatted("{} --shard \"$SLURM_ARRAY_TASK_ID/{}\"", shell_command(submission.run_command), submission.shards);
    return open_script(submission, submission.name) +
           formatted(resumable_run, records, command, "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID") + "exit $status\n";
}

std::string finish_script(const Submission& submission) {
    const std::string command = shell_command(submission.run_command) + " " + shell_command(submission.report_options);
    return open_script(submission, submission.name + "-finish") + formatted(shards_check, submission.shards) +
           formatted(resumable_run, "records.jsonl", trim(command), "$SLURM_JOB_ID") +
           formatted("echo $status >{}\nexit $status\n", shell_quote(submission.status_file().string()));
}

}  // namespace kernelab
