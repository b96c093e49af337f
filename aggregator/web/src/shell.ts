// Text that a reader may paste into a shell.

/** One word for a POSIX shell, quoted only where it must be. */
export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function formatVars(values: Record<string, string> = {}): string {
  const words = Object.entries(values).map(([name, value]) => `${name}=${shellQuote(value)}`);
  return words.sort().join(" ");
}
