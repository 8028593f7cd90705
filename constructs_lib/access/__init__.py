"""The ways into a node: Session Manager and the Instance Connect Endpoint."""
