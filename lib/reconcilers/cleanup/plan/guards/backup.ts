import { nameInArn } from '../../../../aws/model.js';
import { deletionWasRequested, stackGuard } from './guard.js';

/** Nothing waits for an ownerless stack, so it can stay until there is a way back. */
export const incompleteBackup = stackGuard({
  name: 'incomplete-backup',
  overridable: true,
  needs: ['backup'],
  appliesTo: ({ isBackupSettled }) => !isBackupSettled,
  check: ({ candidate }, { backup }) =>
    deletionWasRequested(candidate)
      ? []
      : backup.flatMap(({ id, missing }) =>
          missing.map(({ what, why }) => `the ${what} of ${nameInArn(id)} cannot be saved: ${why}`),
        ),
});
