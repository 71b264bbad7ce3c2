/** Escapes control and bidirectional characters, so that untrusted text cannot control a terminal. */
export const printable = (text: string): string =>
  text.replace(
    /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

export function listSome(items: readonly string[], total: number = items.length): string {
  const shown = items.slice(0, 5);
  return total > shown.length ? `${shown.join(', ')} and ${total - shown.length} more` : shown.join(', ');
}

export const count = (amount: number, noun: string, plural = `${noun}s`): string =>
  `${amount} ${amount === 1 ? noun : plural}`;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
