{{- if has true (values .Values.powers) }}
---
kind: ValidatingAdmissionPolicy
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: ingress-warden
  labels:
    app.kubernetes.io/part-of: ingress-warden
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
          - networking.k8s.io
        apiVersions:
          - "*"
        operations:
          - UPDATE
        resources:
          - ingresses
          - ingresses/status
      - apiGroups:
          - ""
        apiVersions:
          - "*"
        operations:
          - UPDATE
        resources:
          - services
          - services/status
      - apiGroups:
          - gateway.networking.k8s.io
        apiVersions:
          - "*"
        operations:
          - UPDATE
        resources:
          - gateways
          - gateways/status
          - httproutes
      - apiGroups:
          - elbv2.k8s.aws
        apiVersions:
          - "*"
        operations:
          - UPDATE
        resources:
          - targetgroupbindings
      - apiGroups:
          - apps
        apiVersions:
          - "*"
        operations:
          - UPDATE
        resources:
          - deployments
  matchConditions:
    - name: by-the-warden
      expression: "'ingress-warden' in request.userInfo.?groups.orValue([])"
    - name: no-probe
      expression: "!(request.resource.resource in ['ingresses', 'httproutes'] &&
        oldObject.metadata.name.startsWith('ingress-warden-probe-') &&
        'ingress-warden/probe' in oldObject.metadata.?labels.orValue({}))"
  variables:
    - name: finalizers
      expression: object.metadata.?finalizers.orValue([])
    - name: oldFinalizers
      expression: oldObject.metadata.?finalizers.orValue([])
    - name: removed
      expression: variables.oldFinalizers.filter(name, !(name in variables.finalizers))
    - name: isDeployment
      expression: request.resource.resource == 'deployments'
  validations:
    - message: The warden may not change labels, annotations or owners.
      expression: object.metadata.?labels.orValue({}) ==
        oldObject.metadata.?labels.orValue({}) &&
        object.metadata.?annotations.orValue({}) ==
        oldObject.metadata.?annotations.orValue({}) &&
        object.metadata.?ownerReferences.orValue([]) ==
        oldObject.metadata.?ownerReferences.orValue([])
    - message: The warden may not add a finalizer.
      expression: variables.finalizers.all(name, name in variables.oldFinalizers)
    - message: The warden may remove only an ingress controller's finalizer, and only
        from a terminating object.
      expression: variables.removed.all(name,
        has(oldObject.metadata.deletionTimestamp) && (name ==
        'ingress.k8s.aws/resources' || name.startsWith('group.ingress.k8s.aws/')
        || name == 'service.k8s.aws/resources' || name ==
        'elbv2.k8s.aws/resources' || name == 'gateway.k8s.aws/alb' || name ==
        'gateway.k8s.aws/nlb' || name ==
        'service.kubernetes.io/load-balancer-cleanup'))
    - message: The warden may not change a spec.
      expression: variables.isDeployment || object.?spec.orValue({}) ==
        oldObject.?spec.orValue({})
    - message: The warden may not write an IP address into a Service's status.
      expression: request.resource.resource != 'services' ||
        dyn(object).?status.?loadBalancer.?ingress.orValue([]).all(entry,
        !has(entry.ip) || entry in
        dyn(oldObject).?status.?loadBalancer.?ingress.orValue([]))
    - message: The warden may change nothing in a Gateway's status but its addresses.
      expression: request.resource.resource != 'gateways' ||
        (dyn(object).?status.orValue({}).all(key, key == 'addresses' || (key in
        dyn(oldObject).?status.orValue({}) &&
        dyn(object).?status.orValue({})[key] ==
        dyn(oldObject).?status.orValue({})[key])) &&
        dyn(oldObject).?status.orValue({}).all(key, key == 'addresses' || key in
        dyn(object).?status.orValue({})))
    - message: The warden may change nothing in a Deployment but its pods' restart
        annotation.
      expression: "!variables.isDeployment || (dyn(object.spec).all(key, key ==
        'template' || (key in dyn(oldObject.spec) && dyn(object.spec)[key] ==
        dyn(oldObject.spec)[key])) && dyn(oldObject.spec).all(key, key ==
        'template' || key in dyn(object.spec)))"
    - message: The warden may change nothing in a Deployment but its pods' restart
        annotation.
      expression: "!variables.isDeployment || (dyn(object).spec.template.all(key, key
        == 'metadata' || (key in dyn(oldObject).spec.template &&
        dyn(object).spec.template[key] == dyn(oldObject).spec.template[key])) &&
        dyn(oldObject).spec.template.all(key, key == 'metadata' || key in
        dyn(object).spec.template))"
    - message: The warden may change nothing in a Deployment but its pods' restart
        annotation.
      expression: "!variables.isDeployment ||
        (dyn(object).spec.template.metadata.all(key, key == 'annotations' ||
        (key in dyn(oldObject).spec.template.metadata &&
        dyn(object).spec.template.metadata[key] ==
        dyn(oldObject).spec.template.metadata[key])) &&
        dyn(oldObject).spec.template.metadata.all(key, key == 'annotations' ||
        key in dyn(object).spec.template.metadata))"
    - message: The warden may change nothing in a Deployment but its pods' restart
        annotation.
      expression: "!variables.isDeployment ||
        (dyn(object).spec.template.metadata.?annotations.orValue({}).all(key,
        key == 'kubectl.kubernetes.io/restartedAt' || (key in
        dyn(oldObject).spec.template.metadata.?annotations.orValue({}) &&
        dyn(object).spec.template.metadata.?annotations.orValue({})[key] ==
        dyn(oldObject).spec.template.metadata.?annotations.orValue({})[key])) &&
        dyn(oldObject).spec.template.metadata.?annotations.orValue({}).all(key,
        key == 'kubectl.kubernetes.io/restartedAt' || key in
        dyn(object).spec.template.metadata.?annotations.orValue({})))"
---
kind: ValidatingAdmissionPolicyBinding
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: ingress-warden
  labels:
    app.kubernetes.io/part-of: ingress-warden
spec:
  policyName: ingress-warden
  validationActions:
    - Deny
---
kind: ValidatingAdmissionPolicy
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: ingress-warden-probes
  labels:
    app.kubernetes.io/part-of: ingress-warden
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
          - networking.k8s.io
        apiVersions:
          - "*"
        operations:
          - CREATE
          - UPDATE
          - DELETE
        resources:
          - ingresses
          - ingresses/status
      - apiGroups:
          - gateway.networking.k8s.io
        apiVersions:
          - "*"
        operations:
          - CREATE
          - UPDATE
          - DELETE
        resources:
          - httproutes
      - apiGroups:
          - ""
        apiVersions:
          - "*"
        operations:
          - CREATE
        resources:
          - services
  matchConditions:
    - name: by-the-warden
      expression: "'ingress-warden' in request.userInfo.?groups.orValue([])"
    - name: a-probe
      expression: request.operation != 'UPDATE' || (request.resource.resource in
        ['ingresses', 'httproutes'] &&
        oldObject.metadata.name.startsWith('ingress-warden-probe-') &&
        'ingress-warden/probe' in oldObject.metadata.?labels.orValue({}))
  variables:
    - name: subject
      expression: "request.operation == 'DELETE' ? oldObject : object"
    - name: annotations
      expression: variables.subject.metadata.?annotations.orValue({})
    - name: spec
      expression: dyn(variables.subject).spec
  validations:
    - message: The warden may create and delete only in the namespace {{ $.Values.probeNamespace }}.
      expression: request.namespace == '{{ $.Values.probeNamespace }}' || request.operation == 'UPDATE'
    - message: The warden may create a Service only as a dry run.
      expression: "!(request.resource.resource == 'services') || request.dryRun"
    - message: The warden may create and delete no Ingress or route but a probe.
      expression: request.resource.resource == 'services' ||
        (request.resource.resource in ['ingresses', 'httproutes'] &&
        variables.subject.metadata.name.startsWith('ingress-warden-probe-') &&
        'ingress-warden/probe' in
        variables.subject.metadata.?labels.orValue({}))
    - message: The warden may not give a probe a real host, a backend or a certificate.
      expression: "!(request.resource.resource in ['ingresses']) || request.operation
        == 'DELETE' || (!has(variables.spec.defaultBackend) &&
        !has(variables.spec.tls) && variables.spec.rules.all(rule,
        (!has(rule.host) && !has(rule.http)) || (rule.?host.orValue('') ==
        'probe.ingress-warden.invalid' && rule.http.paths.all(path,
        path.backend.?service.?name.orValue('') == 'ingress-warden-probe'))))"
    - message: The warden may not attach a probe to a listener, or give it a host, a
        backend or a real path.
      expression: "!(request.resource.resource in ['httproutes']) || request.operation
        == 'DELETE' || (variables.spec.all(key, key in ['parentRefs', 'rules'])
        && size(variables.spec.?parentRefs.orValue([])) == 1 &&
        variables.spec.parentRefs[0].?kind.orValue('Gateway') == 'Gateway' &&
        variables.spec.parentRefs[0].?sectionName.orValue('') ==
        'ingress-warden-probe-no-such-listener' &&
        size(variables.spec.?rules.orValue([])) == 1 &&
        variables.spec.rules[0].all(key, key in ['matches']) &&
        size(variables.spec.rules[0].?matches.orValue([])) == 1 &&
        variables.spec.rules[0].matches[0].?path.?type.orValue('') == 'Exact' &&
        variables.spec.rules[0].matches[0].path.value.startsWith('/ingress-ward\
        en-probe/'))"
    - message: The warden may give a probe only the annotations that keep it harmless.
      expression: "!(request.resource.resource in ['ingresses', 'httproutes']) ||
        request.operation == 'DELETE' || (variables.annotations.all(key, key in
        [\"kubernetes.io/ingress.class\",\"ingress-warden/probe-sent\"] || (key
        in
        {\"external-dns.alpha.kubernetes.io/controller\":\"none\",\"external-dn\
        s.kubernetes.io/controller\":\"none\",\"alb.ingress.kubernetes.io/group\
        .name\":\"INGRESS_WARDEN_PROBE\",\"alb.ingress.kubernetes.io/listen-por\
        ts\":\"[]\"} && variables.annotations[key] ==
        {\"external-dns.alpha.kubernetes.io/controller\":\"none\",\"external-dn\
        s.kubernetes.io/controller\":\"none\",\"alb.ingress.kubernetes.io/group\
        .name\":\"INGRESS_WARDEN_PROBE\",\"alb.ingress.kubernetes.io/listen-por\
        ts\":\"[]\"}[key])) &&
        [\"alb.ingress.kubernetes.io/group.name\",\"alb.ingress.kubernetes.io/l\
        isten-ports\"].exists(key, key in variables.annotations) &&
        {\"external-dns.alpha.kubernetes.io/controller\":\"none\",\"external-dn\
        s.kubernetes.io/controller\":\"none\",\"alb.ingress.kubernetes.io/group\
        .name\":\"INGRESS_WARDEN_PROBE\",\"alb.ingress.kubernetes.io/listen-por\
        ts\":\"[]\"}.all(key, key in
        [\"alb.ingress.kubernetes.io/group.name\",\"alb.ingress.kubernetes.io/l\
        isten-ports\"] || key in variables.annotations))"
---
kind: ValidatingAdmissionPolicyBinding
apiVersion: admissionregistration.k8s.io/v1
metadata:
  name: ingress-warden-probes
  labels:
    app.kubernetes.io/part-of: ingress-warden
spec:
  policyName: ingress-warden-probes
  validationActions:
    - Deny
{{- end }}
