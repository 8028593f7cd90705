"""Single constructs among your own resources. This project's `stacks/` hides eksmith's, and needs none of it."""

from cdktf import App
from stacks.network import NetworkStack
from stacks.reports import ReportsStack

app = App()
NetworkStack(app, "shop-network", region="us-east-1")
ReportsStack(app, "shop-reports", region="us-east-1", cluster_name="shop")
app.synth()
