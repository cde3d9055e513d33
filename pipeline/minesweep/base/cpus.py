"""How many CPUs this process may use."""

import os


def allowed_cpus() -> int:
    """Count the CPUs that `taskset` and Slurm allow this process."""
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    allocated = os.environ.get("SLURM_CPUS_ON_NODE", "")  # not every site sets affinity
    return max(1, min(cpus, int(allocated))) if allocated.isdecimal() else cpus
