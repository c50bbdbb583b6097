"""A real Slurm cluster of one node, for tests. It lives in one folder, with its own config and munge key, talks over
loopback on free ports, and leaves any Slurm of the machine alone. Needs slurmctld, slurmd, sbatch and munge."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sweeps import wait_until

PATH = os.environ["PATH"] + ":/usr/sbin:/sbin"
PROGRAMS = ("munged", "slurmctld", "slurmd", "sbatch", "squeue", "scancel", "scontrol", "sinfo")

# The node claims four CPUs whatever the machine has, so that four tasks run at once.
CONFIG = """
ClusterName=kernelab-test
SlurmctldHost={host}({address})
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
ReturnToService=2
NodeName=node NodeHostname={host} NodeAddr={address} CPUs=4
PartitionName=test Nodes=node Default=YES State=UP
"""


def own_address():
    """Slurm's daemons listen either on every address or on that of the host's name."""
    try:
        return socket.gethostbyname(socket.gethostname())
    except OSError:
        return "nothing"


def obstacle():
    """Why the cluster cannot run here, if it cannot."""
    if missing := [name for name in PROGRAMS if not shutil.which(name, path=PATH)]:
        return f"missing {', '.join(missing)} (Debian: slurmctld slurmd slurm-client munge)"
    if not own_address().startswith("127."):
        return f"the host's name resolves to {own_address()}, and the test cluster listens on loopback only"
    return None


def free_ports(count):
    with ExitStack() as stack:
        servers = [stack.enter_context(socket.create_server((own_address(), 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in servers]


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout


@contextmanager
def daemon(folder, *command):
    with (folder / f"{command[0]}.log").open("w") as log:
        process = subprocess.Popen([shutil.which(command[0], path=PATH), *command[1:]], stdout=log, stderr=log)
    try:
        yield
    finally:
        process.terminate()
        try:
            process.wait(20)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def cancel_everything():
    slurm("scancel", "--partition=test")
    wait_until(lambda: not slurm("squeue", "--noheader"), "the queue is empty", 90)


@contextmanager
def one_node_cluster():
    """While it runs, SLURM_CONF points this process and its children to it."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="kernelab-slurm-")))
        folder.chmod(0o755)  # munged insists that everyone can reach its socket.
        (folder / "munge.key").touch(0o600)
        (folder / "munge.key").write_bytes(os.urandom(128))
        (folder / "spool").mkdir()
        controller_port, node_port = free_ports(2)
        (folder / "slurm.conf").write_text(
            CONFIG.format(
                folder=folder,
                host=socket.gethostname().split(".")[0],
                address=own_address(),
                user=getpass.getuser(),
                controller_port=controller_port,
                node_port=node_port,
            )
        )
        for name in [name for name in os.environ if name.startswith(("SLURM_", "SBATCH_", "SQUEUE_", "SCANCEL_"))]:
            del os.environ[name]
        os.environ["SLURM_CONF"] = str(folder / "slurm.conf")

        files = {"socket": "socket", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
        try:
            options = [f"--{option}={folder}/munge.{ending}" for option, ending in files.items()]
            stack.enter_context(daemon(folder, "munged", "--foreground", *options))
            wait_until((folder / "munge.socket").exists, "munge listens", 30)
            stack.enter_context(daemon(folder, "slurmctld", "-D"))
            stack.enter_context(daemon(folder, "slurmd", "-D", "-N", "node"))
            wait_until(lambda: slurm("sinfo", "--noheader", "--format=%T").strip() == "idle", "the node is idle", 60)
        except TimeoutError:
            for log in folder.glob("*.log"):
                print(f"{log.name}:\n{log.read_text()[-3000:]}")
            raise
        stack.callback(cancel_everything)
        yield
