# Where a run happens. An experiment's file and the command line go over these.
out: null        # outputs/<experiment>
cluster: local   # or `auto`, or the HOST:PORT of a Ray cluster
workers: null    # one per core; 0 runs in this process, without Ray
