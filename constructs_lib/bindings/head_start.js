// Runs once Node has answered the call that loads it, and so while Python imports its half of these types.
"use strict";

// What most platforms make. A type that is left out loads when it is first used.
const COMMON_TYPES = {
  aws: `provider cloudwatch-event-rule cloudwatch-event-target cloudwatch-log-group data-aws-availability-zones
    data-aws-caller-identity default-security-group ec2-instance-connect-endpoint eip eks-access-entry
    eks-access-policy-association eks-addon eks-cluster eks-node-group eks-pod-identity-association iam-instance-profile
    iam-openid-connect-provider iam-policy iam-role iam-role-policy iam-role-policy-attachment internet-gateway kms-alias
    kms-key launch-template nat-gateway route route-table route-table-association security-group sqs-queue ssm-parameter
    subnet vpc vpc-endpoint vpc-security-group-egress-rule vpc-security-group-ingress-rule`,
  kubernetes: "provider config-map-v1 secret-v1",
};

setImmediate(() => {
  for (const [provider, types] of Object.entries(COMMON_TYPES)) {
    for (const type of types.split(/\s+/)) {
      try {
        require(`${__dirname}/../@cdktf/provider-${provider}/lib/${type}`);
      } catch {
        // Thrown here it would end Node. If the type is used, it recurs where Python can report it.
      }
    }
  }
});
