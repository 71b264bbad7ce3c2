import { nameInArn } from '../../../../aws/model.js';
import { belongsToCloudFormation, CLOUDFORMATION_TAG, KEEP_TAG } from '../../../../aws/tags.js';
import { asksForProtection } from '../../../../controllers/profiles/lbc/objects.js';
import { labelOf } from '../../../../kube/model.js';
import type { Candidate } from '../../model.js';
import { hasDeletionProtection } from '../evidence.js';
import type { Guard } from './guard.js';
import { stackGuard } from './guard.js';

// Guards for a stack that somebody has marked as protected.

export const deletionProtection = stackGuard({
  name: 'deletion-protection',
  overridable: false,
  needs: ['attributes'],
  check: (_, { attributes }) =>
    Object.entries(attributes)
      .filter(([, values]) => hasDeletionProtection(values))
      .map(([id]) => `${nameInArn(id)} has deletion protection`),
});

export const protectionAnnotation: Guard<Candidate> = {
  name: 'protection-annotation',
  overridable: false,
  needs: [],
  check: ({ candidate }) =>
    (candidate.type === 'member' ? [candidate.member] : candidate.allTerminating)
      .filter(asksForProtection)
      .map((object) => `${labelOf(object)} asks for deletion protection in its annotation`),
};

export const keepTag = stackGuard({
  name: 'keep-tag',
  overridable: false,
  needs: ['tags'],
  check: (_, details) =>
    Object.entries(details.tags)
      .filter(([, tags]) => Object.hasOwn(tags, KEEP_TAG))
      .map(([id]) => `${id} has the tag ${KEEP_TAG}`),
});

export const cloudFormation = stackGuard({
  name: 'cloudformation',
  overridable: false,
  needs: ['tags'],
  check: (_, details) =>
    Object.entries(details.tags)
      .filter(([, tags]) => belongsToCloudFormation(tags))
      .map(([id, tags]) => `${id} belongs to CloudFormation stack ${tags[CLOUDFORMATION_TAG] ?? '(unnamed)'}`),
});
