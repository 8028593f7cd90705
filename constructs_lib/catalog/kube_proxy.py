"""kube-proxy, which routes the addresses of Services."""

from constructs_lib.catalog.entries import AddonEntry

ENTRY = AddonEntry(
    name="kube-proxy",
    takes_role=False,
    before_nodes=True,
    follows_kubernetes=True,
    without_it="pods can't reach any Service, including the Kubernetes API and cluster DNS",
)
