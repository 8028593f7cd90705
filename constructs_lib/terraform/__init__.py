"""What the constructs share: escaping, expressions, ids, IAM roles and Helm releases."""
