// A listener rule that matches a header or a query string often checks a shared secret, such as the header that
// CloudFront adds for its origin. The backup keeps those values, and only `restore` prints them.

import type { RuleCondition } from '@aws-sdk/client-elastic-load-balancing-v2';
import { cloneDeepWith } from 'es-toolkit';
import type { ListenerBackup } from '../aws/backup.js';
import type { JournalEntry } from '../store/journal.js';

const REDACTED = '(redacted)';

/** The condition fields that say where a request goes or comes from. Any other field may hold a secret. */
const PUBLIC_FIELDS = ['host-header', 'path-pattern', 'http-request-method', 'source-ip'];

/** The keys that name what a condition looks at. */
const NAMING_KEYS: unknown[] = ['Field', 'HttpHeaderName', 'Key'];

const redactCondition = (condition: RuleCondition): RuleCondition =>
  PUBLIC_FIELDS.includes(condition.Field ?? '')
    ? condition
    : cloneDeepWith(condition, (value, key) =>
        typeof value === 'string' && !NAMING_KEYS.includes(key) ? REDACTED : undefined,
      );

const redactListener = (listener: ListenerBackup): ListenerBackup => ({
  ...listener,
  Rules: listener.Rules.map((rule) => ({ ...rule, Conditions: rule.Conditions?.map(redactCondition) })),
});

/** Returns a journal entry that is safe to print. */
export function withoutSecrets(entry: JournalEntry): JournalEntry {
  const { backup } = entry;
  if (!backup) return entry;
  const resources = backup.resources.map((resource) =>
    resource.listeners ? { ...resource, listeners: resource.listeners.map(redactListener) } : resource,
  );
  return { ...entry, backup: { ...backup, resources } };
}
