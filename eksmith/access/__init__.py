"""Finding a cluster's nodes, and getting into them."""
