"""Who may use the Kubernetes API: access entries and aws-auth."""
