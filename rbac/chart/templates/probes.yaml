{{- if .Values.powers.probe }}
{{- if .Values.createProbeNamespace }}
---
kind: Namespace
apiVersion: v1
metadata:
  name: {{ $.Values.probeNamespace | quote }}
  labels:
    app.kubernetes.io/part-of: ingress-warden
{{- end }}
---
kind: Service
apiVersion: v1
metadata:
  name: ingress-warden-probe
  namespace: {{ $.Values.probeNamespace | quote }}
  labels:
    app.kubernetes.io/part-of: ingress-warden
spec:
  clusterIP: None
  selector:
    ingress-warden/probe: no-pod
  ports:
    - port: 80
---
kind: Role
apiVersion: rbac.authorization.k8s.io/v1
metadata:
  name: ingress-warden-probe
  namespace: {{ $.Values.probeNamespace | quote }}
  labels:
    app.kubernetes.io/part-of: ingress-warden
rules:
  - apiGroups:
      - networking.k8s.io
    resources:
      - ingresses
    verbs:
      - create
      - patch
      - delete
  - apiGroups:
      - networking.k8s.io
    resources:
      - ingresses/status
    verbs:
      - patch
  - apiGroups:
      - ""
    resources:
      - services
    verbs:
      - create
  - apiGroups:
      - gateway.networking.k8s.io
    resources:
      - httproutes
    verbs:
      - create
      - patch
      - delete
---
kind: RoleBinding
apiVersion: rbac.authorization.k8s.io/v1
metadata:
  name: ingress-warden-probe
  namespace: {{ $.Values.probeNamespace | quote }}
  labels:
    app.kubernetes.io/part-of: ingress-warden
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: ingress-warden-probe
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: ingress-warden
{{- end }}
