"""A head and a worker, until standard input closes. `ray start` puts no worker on loopback."""

import sys

from ray.cluster_utils import Cluster

cluster = Cluster()
size = {"num_cpus": 1, "object_store_memory": 100_000_000, "include_dashboard": False}
cluster.add_node(**size, _system_config={"health_check_period_ms": 500})  # to notice a death soon
worker = cluster.add_node(**size)
print("ready", cluster.address, worker.all_processes["raylet"][0].process.pid, flush=True)
sys.stdin.read()
cluster.shutdown()
