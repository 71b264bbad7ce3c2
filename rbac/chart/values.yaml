# Each power brings its own verbs. Switch on those that the cluster's parameter has.
powers:
  # status.mode: enforce
  status: true
  # status.services: true
  services: false
  # status.gateways: true
  gateways: false
  # cleanup.mode: enforce, or approvals in observe mode
  cleanup: true
  # heal.mode: enforce
  heal: false
  # heal.mode: enforce, or probe.every
  probe: false

# probe.namespace, and whether the chart creates it. If so, it is deleted with the chart.
probeNamespace: ingress-warden
createProbeNamespace: true

# The controllers whose pods the warden may read and, with powers.heal, restart. Each is like:
# {kind: Deployment, namespace: kube-system, name: aws-load-balancer-controller}
controllers: []

# Without powers.status, the ConfigMaps that hold a controller's settings. Each is like:
# {namespace: nginx-ingress, name: nginx-config}
configMaps: []
