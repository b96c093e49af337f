// Asks the controller. The token travels in a header, and never in an address.
import type { SeriesHistory } from "../history/history";
import type { Report } from "../report";
import type { Overview } from "./overview";

/** Either a value or a reason. The status is 0 where no answer came. */
export type Answer<Value> =
  | { value: Value; reason?: undefined; status?: undefined }
  | { value?: undefined; reason: string; status: number };

export const UNKNOWN_TOKEN = 401;
export const FORBIDDEN = 403;
export const NOT_FOUND = 404;

async function ask<Value>(path: string, token: string, seconds: number): Promise<Answer<Value>> {
  try {
    const response = await fetch(path, {
      headers: { Authorization: `Bearer ${token}` },
      // A paused controller keeps its port open.
      signal: AbortSignal.timeout(seconds * 1000),
    });
    if (response.ok) return { value: (await response.json()) as Value };
    const { status } = response;
    return { status, reason: (await response.text()).trim() || `the answer has status ${status}` };
  } catch {
    return { status: 0, reason: "the controller does not answer" };
  }
}

export const askOverview = (token: string) => ask<Overview>("api/overview", token, 15);
export const askReport = (token: string, id: string) =>
  ask<Report>(`api/reports/${encodeURIComponent(id)}`, token, 120);
export const askHistory = (token: string, number: string) =>
  ask<SeriesHistory>(`api/histories/${encodeURIComponent(number)}`, token, 120);
