"""The `ray` command, less its look-ups of the outside world. NODE is this machine's address.

The caller sets RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0, which keeps Ray's processes from looking up a route
to the internet. Ray would then refuse to form a cluster, so this one process is told otherwise.
"""

import os
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from ray._private import node, ray_constants, services
from ray.scripts import scripts

start_api_server = node.Node.start_api_server


def start_dashboard_if_asked(self, **options):
    """The dashboard asks the cloud metadata addresses where it is, unless it finds this file. It also
    tells Ray's makers that usage statistics are off, unless it has no address for them."""
    if "--include-dashboard=true" in sys.argv:
        home = tempfile.mkdtemp(dir=os.environ["RAY_TMPDIR"])
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        with patch.dict(os.environ, HOME=home, RAY_USAGE_STATS_REPORT_URL=""):
            start_api_server(self, **options)


with (
    patch.object(node.Node, "start_api_server", start_dashboard_if_asked),
    # These only cost time.
    patch.object(node.Node, "start_log_monitor", lambda self: None),
    patch.object(node.Node, "start_ray_client_server", lambda self: None),
    patch.object(ray_constants, "ENABLE_RAY_CLUSTER", True),
    patch.object(services, "node_ip_address_from_perspective", lambda *args, **kwargs: os.environ["NODE"]),
):
    scripts.cli(sys.argv[1:])
