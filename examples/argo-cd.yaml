# The warden's RBAC in one cluster, as an Argo CD Application. Its values fit company/prod.yaml.
# The EKS access entry is an AWS resource, so Argo CD does not create it.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: ingress-warden-grant
  namespace: argocd
spec:
  # The project must allow ClusterRoles, ValidatingAdmissionPolicies, their bindings, and Namespaces.
  project: default
  source:
    # Your copy of this repository, at the tag of the release that you have deployed.
    repoURL: https://git.example.com/platform/ingress-warden.git
    targetRevision: RELEASE_TAG
    path: rbac/chart
    helm:
      valuesObject:
        powers:
          status: true
          cleanup: true
          heal: true
          probe: true
        controllers:
          - kind: Deployment
            namespace: kube-system
            name: aws-load-balancer-controller
  destination:
    server: https://kubernetes.default.svc
    namespace: kube-system
  syncPolicy:
    automated:
      # Pruning removes the Roles of a controller or a power that you take out of the values.
      prune: true
      selfHeal: true
