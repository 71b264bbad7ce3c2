# Recorded by npm run record-controllers, in the case:
# names a deaf Envoy Gateway 1.9.0 that misses a route's edit, and restarts its only pod

workloads:
  - id: envoy-gateway-system/envoy-gateway
    replicas: 1
    image: envoyproxy/gateway:v1.9.0
    args: [server, --config-path=/config/envoy-gateway.yaml]
    env: [{name: ENVOY_GATEWAY_NAMESPACE, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}}}]
leases:
  - {id: envoy-gateway-system/5b9825d2.gateway.envoyproxy.io, holder: envoy-gateway-57b98cd89b-cj6n5_4ada637d-eefd-4b44-8b50-be690035fc76, seconds: 15, transitions: 0, isFresh: true}
objects:
  - {kind: IngressClass, id: alb, spec: {controller: ingress.k8s.aws/alb}}
  - kind: GatewayClass
    id: envoy
    finalizers: [gateway-exists-finalizer.gateway.networking.k8s.io]
    spec: {controllerName: gateway.envoyproxy.io/gatewayclass-controller}
    status: {conditions: [{message: Valid GatewayClass, observedGeneration: 1, reason: Accepted, status: "True", type: Accepted, secondsAgo: 178}]}
    statusWriter: envoy-gateway
    generation: 1
    secondsAgo: {spec: 182, status: 178}
  - kind: Service
    id: envoy-gateway-system/envoy-shop-envoy-961aa280
    labels: {app.kubernetes.io/component: proxy, app.kubernetes.io/managed-by: envoy-gateway, app.kubernetes.io/name: envoy, gateway.envoyproxy.io/owning-gateway-name: envoy, gateway.envoyproxy.io/owning-gateway-namespace: shop}
    owners: [{apiVersion: gateway.networking.k8s.io/v1, kind: GatewayClass, name: envoy}]
    spec: {ports: [{name: http-80, protocol: TCP, port: 80, nodePort: 30780}], selector: {app.kubernetes.io/component: proxy, app.kubernetes.io/managed-by: envoy-gateway, app.kubernetes.io/name: envoy, gateway.envoyproxy.io/owning-gateway-name: envoy, gateway.envoyproxy.io/owning-gateway-namespace: shop}, type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 32504}
    status: {loadBalancer: {ingress: [{hostname: envoy-shop-envoy-961aa280.elb.example.com}]}}
    statusWriter: test-controller
  - {kind: Service, id: shop/web, spec: {ports: [{protocol: TCP, port: 80}], type: ClusterIP}}
  - kind: Gateway
    id: shop/envoy
    spec: {gatewayClassName: envoy, listeners: [{allowedRoutes: {namespaces: {from: All}}, name: http, port: 80, protocol: HTTP}]}
    status: {addresses: [{type: Hostname, value: envoy-shop-envoy-961aa280.elb.example.com}], conditions: [{message: The Gateway has been scheduled by Envoy Gateway, observedGeneration: 1, reason: Accepted, status: "True", type: Accepted, secondsAgo: 174}, {message: "Address assigned to the Gateway, 1/1 envoy replicas available", observedGeneration: 1, reason: Programmed, status: "True", type: Programmed, secondsAgo: 174}], listeners: [{attachedRoutes: 3, conditions: [{message: Sending translated listener configuration to the data plane, observedGeneration: 1, reason: Programmed, status: "True", type: Programmed, secondsAgo: 174}, {message: Listener has been successfully translated, observedGeneration: 1, reason: Accepted, status: "True", type: Accepted, secondsAgo: 174}, {message: Listener references have been resolved, observedGeneration: 1, reason: ResolvedRefs, status: "True", type: ResolvedRefs, secondsAgo: 174}], name: http, supportedKinds: [{group: gateway.networking.k8s.io, kind: HTTPRoute}, {group: gateway.networking.k8s.io, kind: GRPCRoute}]}]}
    statusWriter: envoy-gateway
    generation: 1
    secondsAgo: {spec: 177, status: 174}
  - kind: HTTPRoute
    id: shop/envoy-moved
    spec: {hostnames: [envoy-moved.example.com], parentRefs: [{group: gateway.networking.k8s.io, kind: Gateway, name: envoy, sectionName: http}], rules: [{backendRefs: [{group: "", kind: Service, name: web, port: 80, weight: 1}], matches: [{path: {type: PathPrefix, value: /}}]}]}
    status: {parents: [{conditions: [{message: Route is accepted, observedGeneration: 1, reason: Accepted, status: "True", type: Accepted, secondsAgo: 174}, {message: Resolved all the Object references for the Route, observedGeneration: 1, reason: ResolvedRefs, status: "True", type: ResolvedRefs, secondsAgo: 174}], controllerName: gateway.envoyproxy.io/gatewayclass-controller, parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: envoy}}, {conditions: [{message: Route is accepted, observedGeneration: 2, reason: Accepted, status: "True", type: Accepted, secondsAgo: 173}, {message: Resolved all the Object references for the Route, observedGeneration: 2, reason: ResolvedRefs, status: "True", type: ResolvedRefs, secondsAgo: 173}], controllerName: gateway.envoyproxy.io/gatewayclass-controller, parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: envoy, sectionName: http}}]}
    statusWriter: envoy-gateway
    generation: 2
    secondsAgo: {spec: 173, status: 173}
  - kind: HTTPRoute
    id: shop/envoy-web
    spec: {hostnames: [envoy-web.example.com], parentRefs: [{group: gateway.networking.k8s.io, kind: Gateway, name: envoy}], rules: [{backendRefs: [{group: "", kind: Service, name: web, port: 80, weight: 1}], matches: [{path: {type: PathPrefix, value: /first-edit}}]}]}
    status: {parents: [{conditions: [{message: Route is accepted, observedGeneration: 1, reason: Accepted, status: "True", type: Accepted, secondsAgo: 174}, {message: Resolved all the Object references for the Route, observedGeneration: 1, reason: ResolvedRefs, status: "True", type: ResolvedRefs, secondsAgo: 174}], controllerName: gateway.envoyproxy.io/gatewayclass-controller, parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: envoy}}]}
    statusWriter: envoy-gateway
    generation: 2
    secondsAgo: {spec: 61, status: 174}
  - kind: GRPCRoute
    id: shop/envoy-rpc
    spec: {hostnames: [envoy-rpc.example.com], parentRefs: [{group: gateway.networking.k8s.io, kind: Gateway, name: envoy}], rules: [{backendRefs: [{group: "", kind: Service, name: web, port: 80, weight: 1}]}]}
    status: {parents: [{conditions: [{message: Route is accepted, observedGeneration: 1, reason: Accepted, status: "True", type: Accepted, secondsAgo: 174}, {message: Resolved all the Object references for the Route, observedGeneration: 1, reason: ResolvedRefs, status: "True", type: ResolvedRefs, secondsAgo: 174}], controllerName: gateway.envoyproxy.io/gatewayclass-controller, parentRef: {group: gateway.networking.k8s.io, kind: Gateway, name: envoy}}]}
    statusWriter: envoy-gateway
    generation: 1
    secondsAgo: {spec: 174, status: 174}
