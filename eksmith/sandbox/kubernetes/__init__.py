"""The sandbox's Kubernetes: real API servers that admit and authorize callers as EKS does."""
