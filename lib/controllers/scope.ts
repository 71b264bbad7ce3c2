import type { ClassConfig, StatusConfig } from '../config/model.js';

/**
 * The Ingresses that one controller answers for: a configured class, by its name, or LBC_SCOPE.
 * Each scope has its own lease, state and findings.
 */
export type ControllerScope = string;

/** The scope of the AWS Load Balancer Controller, which needs no entry. No class can have this name. */
export const LBC_SCOPE: ControllerScope = '(alb)';

export const scopesOf = ({ classes }: StatusConfig): ControllerScope[] => [LBC_SCOPE, ...Object.keys(classes)];

export const classConfigOf = ({ classes }: StatusConfig, scope: ControllerScope): ClassConfig | undefined =>
  Object.hasOwn(classes, scope) ? classes[scope] : undefined;

export const describeScope = (scope: ControllerScope): string =>
  scope === LBC_SCOPE ? 'AWS Load Balancer Controller' : `class ${scope}`;
