import { controllerCase } from './case.js';
import { deafToRoutes } from './deaf-to-routes.js';
import { nginxGatewayFabricWorkload } from './nginx-gateway-fabric.js';

controllerCase(
  "names a deaf NGINX Gateway Fabric 2.6.7 that misses a route's edit, and evicts it beside its standby",
  deafToRoutes(nginxGatewayFabricWorkload({ replicas: 2 }), 'evicted-pod'),
);
