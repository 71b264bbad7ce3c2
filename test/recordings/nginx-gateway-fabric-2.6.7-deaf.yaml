# Recorded by npm run record-controllers, in the case:
# names a deaf NGINX Gateway Fabric 2.6.7 that misses a route's edit, and evicts it beside its standby

workloads:
  - id: nginx-gateway/nginx-gateway
    replicas: 2
    image: nginx/nginx-gateway-fabric:2.6.7
    args: [controller, --gateway-ctlr-name=gateway.nginx.org/nginx-gateway-controller, --gatewayclass=nginx, --service=nginx-gateway, --agent-tls-secret=agent-tls, --leader-election-lock-name=nginx-gateway-leader-election, --health-port=8081, --metrics-disable, --product-telemetry-disable]
    env: [{name: POD_UID, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.uid}}}, {name: INSTANCE_NAME, value: nginx-gateway}, {name: IMAGE_NAME, value: nginx/nginx-gateway-fabric:2.6.7}]
leases:
  - {id: nginx-gateway/nginx-gateway-leader-election, holder: nginx-gateway-589c7ff6b9-2z87f_de95dbc3-a06c-4b24-85b1-1478d9f4657d, seconds: 15, transitions: 0, isFresh: true}
objects:
  - {kind: IngressClass, id: alb, spec: {controller: ingress.k8s.aws/alb}}
  - kind: GatewayClass
    id: nginx
    spec: {controllerName: gateway.nginx.org/nginx-gateway-controller}
    status: {conditions: [{message: The GatewayClass is accepted, observedGeneration: 1, reason: Accepted, status: "True", type: Accepted, secondsAgo: 173}, {message: The Gateway API CRD versions are not recommended. Recommended version is v1.5.1, observedGeneration: 1, reason: UnsupportedVersion, status: "False", type: SupportedVersion, secondsAgo: 173}]}
    statusWriter: gateway
    generation: 1
    secondsAgo: {spec: 180, status: 172}
  - kind: Service
    id: shop/nginx-nginx
    labels: {app.kubernetes.io/instance: nginx-gateway, app.kubernetes.io/managed-by: nginx-gateway-nginx, app.kubernetes.io/name: nginx-nginx, gateway.networking.k8s.io/gateway-name: nginx}
    owners: [{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, name: nginx, controller: true, blockOwnerDeletion: true}]
    spec: {ports: [{name: port-80, protocol: TCP, port: 80, nodePort: 31164}], selector: {app.kubernetes.io/instance: nginx-gateway, app.kubernetes.io/managed-by: nginx-gateway-nginx, app.kubernetes.io/name: nginx-nginx, gateway.networking.k8s.io/gateway-name: nginx}, type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 31029}
    status: {loadBalancer: {ingress: [{hostname: nginx-nginx.elb.example.com}]}}
    statusWriter: test-controller
  - {kind: Service, id: shop/web, spec: {ports: [{protocol: TCP, port: 80}], type: ClusterIP}}
  - kind: Gateway
    id: shop/nginx
    spec: {gatewayClassName: nginx, listeners: [{allowedRoutes: {namespaces: {from: All}}, name: http, port: 80, protocol: HTTP}]}
    status: {addresses: [{type: Hostname, value: nginx-nginx.elb.example.com}], attachedListenerSets: 0, conditions: [{message: The Gateway is accepted, observedGeneration: 1, reason: Accepted, status: "True", type: Accepted, secondsAgo: 169}, {message: The Gateway is programmed, observedGeneration: 1, reason: Programmed, status: "True", type: Programmed, secondsAgo: 169}], listeners: [{attachedRoutes: 3, conditions: [{message: The Listener is programmed, observedGeneration: 1, reason: Programmed, status: "True", type: Programmed, secondsAgo: 169}, {message: The Listener is accepted, observedGeneration: 1, reason: Accepted, status: "True", type: Accepted, secondsAgo: 169}, {message: All references are resolved, observedGeneration: 1, reason: ResolvedRefs, status: "True", type: ResolvedRefs, secondsAgo: 169}, {message: No conflicts, observedGeneration: 1, reason: NoConflicts, status: "False", type: Conflicted, secondsAgo: 169}], name: http, supportedKinds: [{group: gateway.networking.k8s.io, kind: HTTPRoute}, {group: gateway.networking.k8s.io, kind: GRPCRoute}]}]}
    statusWriter: gateway
    generation: 1
    secondsAgo: {spec: 175, status: 169}
  - kind: HTTPRoute
    id: shop/nginx-moved
    spec: {hostnames: [nginx-moved.example.com], parentRefs: [{group: gateway.networking.k8s.io, kind: Gateway, name: nginx, sectionName: http}], rules: [{backendRefs: [{group: "", kind: Service, name: web, port: 80, weight: 1}], matches: [{path: {type: PathPrefix, value: /}}]}]}
    status: {parents: [{conditions: [{message: The Route is accepted, observedGeneration: 2, reason: Accepted, status: "True", type: Accepted, secondsAgo: 168}, {message: All references are resolved, observedGeneration: 2, reason: ResolvedRefs, status: "True", type: ResolvedRefs, secondsAgo: 168}], controllerName: gateway.nginx.org/nginx-gateway-controller, parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: nginx, namespace: shop, sectionName: http}}]}
    statusWriter: gateway
    generation: 2
    secondsAgo: {spec: 168, status: 168}
  - kind: HTTPRoute
    id: shop/nginx-web
    spec: {hostnames: [nginx-web.example.com], parentRefs: [{group: gateway.networking.k8s.io, kind: Gateway, name: nginx}], rules: [{backendRefs: [{group: "", kind: Service, name: web, port: 80, weight: 1}], matches: [{path: {type: PathPrefix, value: /first-edit}}]}]}
    status: {parents: [{conditions: [{message: The Route is accepted, observedGeneration: 1, reason: Accepted, status: "True", type: Accepted, secondsAgo: 170}, {message: All references are resolved, observedGeneration: 1, reason: ResolvedRefs, status: "True", type: ResolvedRefs, secondsAgo: 170}], controllerName: gateway.nginx.org/nginx-gateway-controller, parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: nginx, namespace: shop, sectionName: http}}]}
    statusWriter: gateway
    generation: 2
    secondsAgo: {spec: 62, status: 170}
  - kind: GRPCRoute
    id: shop/nginx-rpc
    spec: {hostnames: [nginx-rpc.example.com], parentRefs: [{group: gateway.networking.k8s.io, kind: Gateway, name: nginx}], rules: [{backendRefs: [{group: "", kind: Service, name: web, port: 80, weight: 1}]}]}
    status: {parents: [{conditions: [{message: The Route is accepted, observedGeneration: 1, reason: Accepted, status: "True", type: Accepted, secondsAgo: 169}, {message: All references are resolved, observedGeneration: 1, reason: ResolvedRefs, status: "True", type: ResolvedRefs, secondsAgo: 169}], controllerName: gateway.nginx.org/nginx-gateway-controller, parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: nginx, namespace: shop, sectionName: http}}]}
    statusWriter: gateway
    generation: 1
    secondsAgo: {spec: 169, status: 169}
