import { useRef, useState } from "preact/hooks";

/** Text for a shell, with a button that copies it. */
export function Command({ text }: { text: string }) {
  const block = useRef<HTMLPreElement>(null);
  const [label, setLabel] = useState("Copy");
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      setLabel("Copied");
    } catch {
      // A page that is served over plain HTTP has no clipboard.
      if (block.current) getSelection()?.selectAllChildren(block.current);
      setLabel("Selected");
    }
  };
  return (
    <div class="command">
      <pre ref={block}>{text}</pre>
      <button type="button" onClick={copy} onBlur={() => setLabel("Copy")}>
        {label}
      </button>
    </div>
  );
}
