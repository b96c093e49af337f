/** With few logs on show, they start open. */
const MOST_OPEN_LOGS = 3;

export function areFewLogs(items: { log_tail: string }[]): boolean {
  return items.filter((item) => item.log_tail).length <= MOST_OPEN_LOGS;
}

export function LogTail({ text, open }: { text: string; open: boolean }) {
  if (!text) return null;
  return (
    <details open={open}>
      <summary>End of the log</summary>
      <pre>{text}</pre>
    </details>
  );
}
