# No public endpoint and no way out. docs/private-clusters.md has the steps of the first deploy.
name: private
region: us-east-1
aws: {allowed_accounts: ["123456789012"]}

network:
  nat: none # VPC endpoints take its place.
  peering:
    management:
      vpc_id: vpc-0123456789abcdef0
      cidr: 10.200.0.0/16
      route_table_ids: [rtb-0123456789abcdef0]

cluster:
  public_access_cidrs: []
  private_access_cidrs: [10.201.0.0/24] # A VPN.
auth:
  admins: [arn:aws:iam::123456789012:role/platform-admin]

karpenter:
  values: # Nodes can pull from your own ECR only.
    controller:
      image:
        repository: 123456789012.dkr.ecr.us-east-1.amazonaws.com/karpenter/controller

access:
  ssm: {relay: true}
