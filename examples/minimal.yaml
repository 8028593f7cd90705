# Two managed nodes, Karpenter with one class and one pool, Session Manager and an Instance Connect Endpoint.
name: minimal
region: us-east-1
aws: {allowed_accounts: ["123456789012"]}
cluster:
  public_access_cidrs: [203.0.113.0/24]
auth:
  admins: [arn:aws:iam::123456789012:role/platform-admin]
