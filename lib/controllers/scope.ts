import type { ClassConfig, StatusConfig } from '../config/model.js';

/** The scope of the AWS Load Balancer Controller, which needs no entry. No class can have this name. */
export const LBC_SCOPE = '(alb)';

/** A scope is one class with its own lease, state and findings. */
export const scopesOf = ({ classes }: StatusConfig): string[] => [LBC_SCOPE, ...Object.keys(classes)];

export const classConfigOf = ({ classes }: StatusConfig, scope: string): ClassConfig | undefined =>
  Object.hasOwn(classes, scope) ? classes[scope] : undefined;

export const describeScope = (scope: string): string =>
  scope === LBC_SCOPE ? 'AWS Load Balancer Controller' : `class ${scope}`;
