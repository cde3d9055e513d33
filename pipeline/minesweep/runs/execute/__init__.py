"""Computing shards (ranges of a point's trials), in this process or on Ray.

Workers import this package, so this file imports nothing.
"""
