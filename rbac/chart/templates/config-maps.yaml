{{- range .Values.configMaps }}
---
kind: Role
apiVersion: rbac.authorization.k8s.io/v1
metadata:
  name: ingress-warden-read-{{ .name }}
  namespace: {{ .namespace | quote }}
  labels:
    app.kubernetes.io/part-of: ingress-warden
rules:
  - apiGroups:
      - ""
    resources:
      - configmaps
    resourceNames:
      - {{ .name | quote }}
    verbs:
      - get
---
kind: RoleBinding
apiVersion: rbac.authorization.k8s.io/v1
metadata:
  name: ingress-warden-read-{{ .name }}
  namespace: {{ .namespace | quote }}
  labels:
    app.kubernetes.io/part-of: ingress-warden
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: ingress-warden-read-{{ .name }}
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: ingress-warden
{{- end }}
