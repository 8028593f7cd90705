budget-invalid:
  wrong: |
    karpenter:
      node_pools:
        default:
          disruption:
            budgets:
              - nodes: 10%
                schedule: '@daily'
  right: |
    karpenter:
      node_pools:
        default:
          disruption:
            budgets:
              - nodes: 10%
                schedule: '@daily'
                duration: 8h

class-needs-newer-karpenter:
  wrong: |
    cluster:
      version: "1.35"
    karpenter:
      version: 1.9.0
      node_classes:
        default:
          placement: {strategy: spread}
  right: |
    cluster:
      version: "1.35"
    karpenter:
      version: 1.14.1
      node_classes:
        default:
          placement: {strategy: spread}

class-unused:
  wrong: |
    karpenter:
      node_classes:
        default: {}
        gpu: {}
      node_pools:
        default: {}
  right: |
    karpenter:
      node_classes:
        default: {}
        gpu: {}
      node_pools:
        default: {}
        gpu:
          node_class: gpu

karpenter-no-pools:
  wrong: |
    karpenter:
      node_pools: {}
  right: |
    karpenter:
      node_pools:
        default: {}

karpenter-zonal-shift:
  wrong: |
    karpenter:
      values:
        settings: {enableZonalShift: true}
  right: |
    cluster:
      zonal_shift: true
    karpenter:
      values:
        settings: {enableZonalShift: true}

kubelet-ignored:
  wrong: |
    karpenter:
      node_classes:
        default:
          os: bottlerocket
          kubelet:
            pods_per_core: 4
  right: |
    karpenter:
      node_classes:
        default:
          os: al2023
          kubelet:
            pods_per_core: 4

kubelet-invalid:
  wrong: |
    karpenter:
      node_classes:
        default:
          os: al2023
          kubelet:
            eviction_soft:
              memory.available: 500Mi
  right: |
    karpenter:
      node_classes:
        default:
          os: al2023
          kubelet:
            eviction_soft:
              memory.available: 500Mi
            eviction_soft_grace_period:
              memory.available: 1m

pool-class-unknown:
  wrong: |
    karpenter:
      node_pools:
        default:
          node_class: defualt
  right: |
    karpenter:
      node_pools:
        default:
          node_class: default

pool-limit-invalid:
  wrong: |
    karpenter:
      node_pools:
        default:
          limits:
            cpus: 100
  right: |
    karpenter:
      node_pools:
        default:
          limits:
            cpu: 100

pool-needs-newer-karpenter:
  wrong: |
    karpenter:
      node_pools:
        default:
          disruption:
            consolidation_policy: Balanced
      version: 1.13.0
  right: |
    karpenter:
      node_pools:
        default:
          disruption:
            consolidation_policy: Balanced
      version: 1.14.0

requirement-conflict:
  wrong: |
    karpenter:
      node_pools:
        default:
          instance_types: [m7g.large]
          architectures: [x86_64]
  right: |
    karpenter:
      node_pools:
        default:
          instance_types: [m7g.large]
          architectures: [arm64]

requirement-invalid:
  wrong: |
    karpenter:
      node_pools:
        default:
          requirements:
            - key: karpenter.k8s.aws/instance-cpu
              operator: Gt
              values: ['4', '8']
  right: |
    karpenter:
      node_pools:
        default:
          requirements:
            - key: karpenter.k8s.aws/instance-cpu
              operator: Gt
              values: ['4']

requirement-unmatched:
  wrong: |
    karpenter:
      node_pools:
        default:
          requirements:
            - key: topology.kubernetes.io/zone
              operator: In
              values: [us-east-1a, us-east-1c]
  right: |
    karpenter:
      node_pools:
        default:
          requirements:
            - key: topology.kubernetes.io/zone
              operator: In
              values: [us-east-1a]

spec-disk-unencrypted:
  wrong: |
    karpenter:
      node_classes:
        default:
          spec:
            blockDeviceMappings:
              - deviceName: /dev/xvda
                ebs:
                  volumeSize: 20Gi
  right: |
    karpenter:
      node_classes:
        default:
          spec:
            blockDeviceMappings:
              - deviceName: /dev/xvda
                ebs:
                  volumeSize: 20Gi
                  encrypted: true

spec-invalid:
  wrong: |
    karpenter:
      node_classes:
        default:
          spec:
            ipPrefixCount: many
  right: |
    karpenter:
      node_classes:
        default:
          spec:
            ipPrefixCount: 1

spec-loses-access:
  wrong: |
    karpenter:
      node_classes:
        default:
          spec:
            userData: |
              #!/bin/sh
              date
  right: |
    karpenter:
      node_classes:
        default:
          user_data: |
            #!/bin/sh
            date

spec-replaces-key:
  wrong: |
    karpenter:
      node_pools:
        default:
          weight: 1
          spec:
            weight: 2
  right: |
    karpenter:
      node_pools:
        default:
          spec:
            weight: 2

spec-unknown-field:
  wrong: |
    karpenter:
      node_pools:
        default:
          spec:
            wieght: 1
  right: |
    karpenter:
      node_pools:
        default:
          spec:
            weight: 1

static-pool-not-enabled:
  wrong: |
    karpenter:
      node_pools:
        default:
          spec:
            replicas: 2
  right: |
    karpenter:
      node_pools:
        default:
          spec:
            replicas: 2
      values:
        settings:
          featureGates:
            staticCapacity: true
