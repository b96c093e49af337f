import { shorten } from "./format";

// An operator's name is one token, so that its signs are not taken for brackets.
const TOKEN = /\boperator(?:\(\)|<=>|<<=?|>>=?|->\*?|[<>]=?)|->|[^]/gu;

/** Puts "…" for all that stands within `depth` brackets or more. Nothing if they do not pair. */
function folded(tokens: string[], depth: number): string | undefined {
  let level = 0;
  let text = "";
  for (const token of tokens) {
    if ((token === ">" || token === ")") && --level < 0) return undefined;
    if (level < depth) text += token;
    else if (!text.endsWith("…")) text += "…";
    if (token === "<" || token === "(") level++;
  }
  return level === 0 ? text : undefined;
}

/** Fits a function's name into `most` letters. Arguments go first, since they say least. */
export function abridge(name: string, most: number): string {
  if (name.length <= most) return name;
  const tokens = name.replaceAll("(anonymous namespace)::", "").match(TOKEN) ?? [];
  const forms = [Infinity, 2, 1].map((depth) => folded(tokens, depth) ?? name);
  return forms.find((form) => form.length <= most) ?? shorten(forms.at(-1) ?? name, most);
}
