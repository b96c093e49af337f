import type { Links } from "../links";
import type { Report } from "../report";
import { ViewLink } from "./navigation";

/** That of the sweep's program with this name, if it has a report. */
export function partOf({ sweep, parts }: Report, name?: string): Report | undefined {
  const part = parts[sweep?.programs.findIndex((program) => program.name === name) ?? -1];
  return part?.campaign && part;
}

export const DASHBOARD_LINKS: Links = {
  // Only the overview knows a history's number.
  toHistory: () => null,
  toProgram: ({ name }) => name,
  toCampaign: (id, program) => (
    <ViewLink report={id} part={program}>
      {id}
    </ViewLink>
  ),
};

export function linksWithin(id: string, report: Report): Links {
  return {
    ...DASHBOARD_LINKS,
    toProgram: ({ name }) =>
      partOf(report, name) ? (
        <ViewLink report={id} part={name}>
          {name}
        </ViewLink>
      ) : (
        name
      ),
  };
}
