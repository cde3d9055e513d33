"""`ray start`, less the process that asks the cloud metadata addresses where it is.

The caller sets RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0, which keeps Ray's processes from looking up a route
to the internet. Ray would then refuse to form a cluster, so this one process is told otherwise.
"""

import os
import sys
from unittest.mock import patch

from ray._private import node, ray_constants, services
from ray.scripts import scripts

address = os.environ["NODE"]
with (
    patch.object(node.Node, "start_api_server", lambda *args, **kwargs: None),
    patch.object(ray_constants, "ENABLE_RAY_CLUSTER", True),
    patch.object(services, "node_ip_address_from_perspective", lambda *args, **kwargs: address),
):
    scripts.cli(["start", "--block", f"--node-ip-address={address}", *sys.argv[1:]])
