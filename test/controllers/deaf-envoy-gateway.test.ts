import { controllerCase } from './case.js';
import { deafToRoutes } from './deaf-to-routes.js';
import { envoyGatewayWorkload } from './envoy-gateway.js';

controllerCase(
  "names a deaf Envoy Gateway 1.9.0 that misses a route's edit, and restarts its only pod",
  deafToRoutes(envoyGatewayWorkload({ replicas: 1 }), 'restarted-deployment'),
);
