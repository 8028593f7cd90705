# No EC2 nodes at all. CoreDNS runs on Fargate because a profile selects it.
name: fargate
region: us-east-1
aws: {allowed_accounts: ["123456789012"]}
cluster:
  public_access_cidrs: [203.0.113.0/24]
auth:
  admins: [arn:aws:iam::123456789012:role/platform-admin]

node_groups: {}
karpenter: false
access: {ssm: false, eice: false}

fargate_profiles:
  dns:
    selectors: {namespace: kube-system, labels: {k8s-app: kube-dns}}
  apps:
    selectors: {namespace: "apps-*"}
