import { compilerLabel } from "../format";
import type { Variant } from "../report";
import { Flags } from "./Flags";

export function BuiltWith({ variant }: { variant: Variant }) {
  return (
    <>
      {compilerLabel(variant)} with{" "}
      {variant.flags ? <Flags line={variant.flags} /> : "the project's own flags"}
    </>
  );
}
