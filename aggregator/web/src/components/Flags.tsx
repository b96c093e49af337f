/** A line of flags that breaks between them rather than at their hyphens. */
export function Flags({ line }: { line: string }) {
  return (
    <code class="flags">
      {line.split(" ").map((word, index) => (
        <>
          {index > 0 && " "}
          <span>{word}</span>
        </>
      ))}
    </code>
  );
}
