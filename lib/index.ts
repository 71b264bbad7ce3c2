export { IngressWarden } from './cdk/ingress-warden.js';
export { IngressWardenMember, type IngressWardenMemberProps } from './cdk/member.js';
export type { IngressWardenProps } from './cdk/props.js';
export type { ClusterSettings, IngressClassSettings, ModeSetting } from './cdk/settings.js';
