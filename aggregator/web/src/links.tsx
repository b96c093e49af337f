// How one page leads to another. That is by files in a results folder, unless the dashboard says.
import { createContext, type ComponentChildren } from "preact";
import type { Campaign } from "./report";
import type { Program } from "./sweep";

/** Where there is nothing to lead to, a name stays plain text. */
export interface Links {
  toHistory: (campaign: Campaign) => ComponentChildren;
  toProgram: (program: Program) => ComponentChildren;
  /** With a program's name, to that part of the campaign's report if it has one. */
  toCampaign: (id: string, program?: string) => ComponentChildren;
}

/** Whatever the folder is called, it cannot be read as a scheme or a host. */
function reportIn(folder: string): string {
  const steps = folder.split("/").filter(Boolean).map(encodeURIComponent);
  return [".", ...steps, "report.html"].join("/");
}

export const LinksContext = createContext<Links>({
  toHistory: ({ workload }) => (
    <a class="view-link on-screen" href={workload ? "../history.html" : "history.html"}>
      History of all nights
    </a>
  ),
  toProgram: ({ name, folder }) =>
    folder ? (
      <a class="view-link" href={reportIn(folder)}>
        {name}
      </a>
    ) : (
      name
    ),
  toCampaign: (id) => id,
});
