"""Computing shards, in this process or on Ray. Workers import this package, so it imports nothing."""
