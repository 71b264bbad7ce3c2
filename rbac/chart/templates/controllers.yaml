{{- range .Values.controllers }}
{{- if eq .kind "Deployment" }}
{{- if $.Values.powers.heal }}
---
kind: Role
apiVersion: rbac.authorization.k8s.io/v1
metadata:
  name: ingress-warden-heal-{{ .name }}
  namespace: {{ .namespace | quote }}
  labels:
    app.kubernetes.io/part-of: ingress-warden
rules:
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - get
      - list
  - apiGroups:
      - ""
    resources:
      - pods/eviction
    verbs:
      - create
  - apiGroups:
      - policy
    resources:
      - poddisruptionbudgets
    verbs:
      - list
  - apiGroups:
      - apps
    resources:
      - replicasets
    verbs:
      - list
  - apiGroups:
      - apps
    resources:
      - deployments
    resourceNames:
      - {{ .name | quote }}
    verbs:
      - patch
---
kind: RoleBinding
apiVersion: rbac.authorization.k8s.io/v1
metadata:
  name: ingress-warden-heal-{{ .name }}
  namespace: {{ .namespace | quote }}
  labels:
    app.kubernetes.io/part-of: ingress-warden
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: ingress-warden-heal-{{ .name }}
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: ingress-warden
{{- else }}
---
kind: Role
apiVersion: rbac.authorization.k8s.io/v1
metadata:
  name: ingress-warden-heal-{{ .name }}
  namespace: {{ .namespace | quote }}
  labels:
    app.kubernetes.io/part-of: ingress-warden
rules:
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - get
      - list
  - apiGroups:
      - policy
    resources:
      - poddisruptionbudgets
    verbs:
      - list
  - apiGroups:
      - apps
    resources:
      - replicasets
    verbs:
      - list
---
kind: RoleBinding
apiVersion: rbac.authorization.k8s.io/v1
metadata:
  name: ingress-warden-heal-{{ .name }}
  namespace: {{ .namespace | quote }}
  labels:
    app.kubernetes.io/part-of: ingress-warden
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: ingress-warden-heal-{{ .name }}
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: ingress-warden
{{- end }}
{{- else }}
{{- if $.Values.powers.heal }}
---
kind: Role
apiVersion: rbac.authorization.k8s.io/v1
metadata:
  name: ingress-warden-heal-{{ .name }}
  namespace: {{ .namespace | quote }}
  labels:
    app.kubernetes.io/part-of: ingress-warden
rules:
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - get
      - list
  - apiGroups:
      - ""
    resources:
      - pods/eviction
    verbs:
      - create
  - apiGroups:
      - policy
    resources:
      - poddisruptionbudgets
    verbs:
      - list
---
kind: RoleBinding
apiVersion: rbac.authorization.k8s.io/v1
metadata:
  name: ingress-warden-heal-{{ .name }}
  namespace: {{ .namespace | quote }}
  labels:
    app.kubernetes.io/part-of: ingress-warden
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: ingress-warden-heal-{{ .name }}
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: ingress-warden
{{- else }}
---
kind: Role
apiVersion: rbac.authorization.k8s.io/v1
metadata:
  name: ingress-warden-heal-{{ .name }}
  namespace: {{ .namespace | quote }}
  labels:
    app.kubernetes.io/part-of: ingress-warden
rules:
  - apiGroups:
      - ""
    resources:
      - pods
    verbs:
      - get
      - list
  - apiGroups:
      - policy
    resources:
      - poddisruptionbudgets
    verbs:
      - list
---
kind: RoleBinding
apiVersion: rbac.authorization.k8s.io/v1
metadata:
  name: ingress-warden-heal-{{ .name }}
  namespace: {{ .namespace | quote }}
  labels:
    app.kubernetes.io/part-of: ingress-warden
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: ingress-warden-heal-{{ .name }}
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: ingress-warden
{{- end }}
{{- end }}
{{- end }}
