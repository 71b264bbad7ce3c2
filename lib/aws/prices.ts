import type { LoadBalancer } from './model.js';

/** Estimates: us-east-1 list prices in US dollars an hour, without capacity units or traffic. */
const HOURLY = { application: 0.0225, network: 0.0225, gateway: 0.0125, classic: 0.025, publicIpv4: 0.005 };
const HOURS_A_MONTH = 730;

/** An internet-facing load balancer has at least one public IPv4 address in each of its zones. */
export function estimateMonthlyCost(loadBalancers: Pick<LoadBalancer, 'type' | 'internetFacing' | 'zones'>[]): number {
  const hourly = loadBalancers.reduce(
    (sum, { type, internetFacing, zones }) =>
      sum + HOURLY[type] + (internetFacing ? zones.length * HOURLY.publicIpv4 : 0),
    0,
  );
  return Math.round(hourly * HOURS_A_MONTH * 100) / 100;
}
