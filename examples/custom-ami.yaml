# Nodes that run your own build of the EKS-optimized AMI. eksmith writes the user data that joins them to
# the cluster.
# See docs/amis.md.
name: custom-ami
region: us-east-1
aws: {allowed_accounts: ["123456789012"]}
cluster:
  public_access_cidrs: [203.0.113.0/24]
auth:
  admins: [arn:aws:iam::123456789012:role/platform-admin]

node_groups:
  system:
    os: al2023 # What the AMI was built from.
    ami_id: ami-0123456789abcdef0
    login_user: ops

karpenter:
  node_classes:
    default: {os: al2023, ami_id: ami-0123456789abcdef0, login_user: ops}

access:
  ssh:
    key_pair: platform-team # An EC2 key pair. eksmith installs it for the user `ops`, also on Karpenter's nodes.
