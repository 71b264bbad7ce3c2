import { nameInArn } from '../../../../aws/model.js';
import { deletionWasRequested, stackGuard } from './guard.js';

/**
 * Holds an ownerless stack until its backup is complete. No terminating object waits for it, so waiting blocks nobody.
 */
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
