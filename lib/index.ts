export { IngressWardenDnsRole, type IngressWardenDnsRoleProps } from './cdk/dns-role.js';
export { IngressWarden } from './cdk/ingress-warden.js';
export { IngressWardenMember, type IngressWardenMemberProps } from './cdk/member.js';
export type { EksCluster, IngressWardenProps, PagerDutyProps } from './cdk/props.js';
export type { ClusterSettings, FleetSettings, IngressClassSettings, ModeSetting } from './cdk/settings.js';
