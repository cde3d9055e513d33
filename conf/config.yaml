# Where a run happens. An experiment's file and the command line go over these.
out: null        # outputs/<experiment>
cluster: local   # or `auto`, or the HOST:PORT of a Ray cluster
workers: null    # one per core; 0 runs in this process, without Ray

# What each worker of your own solver or measure asks of its node.
gpus_per_worker: null    # a whole number, or a share such as 0.25
cpus_per_worker: null    # 1
memory_per_worker: null  # such as 8G
