"""Finding a cluster's nodes, and connecting to them."""
