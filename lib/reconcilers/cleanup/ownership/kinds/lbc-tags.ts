import type { Tags } from '../../../../aws/model.js';
import { CLUSTER_TAG_PREFIX, LBC_CLUSTER_TAG } from '../../../../aws/tags.js';
import type { TargetGroupBinding } from '../../../../kube/model.js';
import type { StackTags } from './owner-kind.js';

export function lbcStack(
  tags: Tags,
  prefix: string,
  clusterTag: string | undefined = tags[LBC_CLUSTER_TAG],
): StackTags | undefined {
  const name = tags[`${prefix}/stack`];
  return name && clusterTag ? { name, clusterTags: [clusterTag] } : undefined;
}

/** `shared` means that other clusters use the resource too, so only `owned` counts. */
export const owningClusters = (tags: Tags): string[] =>
  Object.keys(tags).flatMap((key) =>
    key.startsWith(CLUSTER_TAG_PREFIX) && tags[key] === 'owned' ? [key.slice(CLUSTER_TAG_PREFIX.length)] : [],
  );

export const generatedFor =
  (prefix: string) =>
  (name: string, { labels }: TargetGroupBinding): boolean =>
    name === (labels[`${prefix}/stack`] ?? `${labels[`${prefix}/stack-namespace`]}/${labels[`${prefix}/stack-name`]}`);
