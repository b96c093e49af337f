// What a reader does on the page, and sees there.
import assert from "node:assert/strict";

export const PHONE = { viewport: { width: 340, height: 700 } };

export const textsOf = (page, selector) => page.locator(selector).allTextContents();
export const press = (page, section, name) =>
  page.locator(section).getByRole("button", { name }).click();
export const search = (page, section, text) => page.locator(`${section} input`).fill(text);
export const choose = (page, label) => page.getByLabel("Profiled variant").selectOption({ label });
export const sectionsOf = (page) =>
  page.locator("section").evaluateAll((all) => all.map(({ id }) => id).join(" "));
export const widthsOf = (page, selector) =>
  page.locator(selector).evaluateAll((all) => all.map((e) => e.getBoundingClientRect().width));
export const assertNear = (value, expected) =>
  assert.ok(Math.abs(value - expected) < 0.005, `${value} is not ${expected}`);

/** The cells of the first row that has the text. */
export async function rowOf(page, section, hasText) {
  const row = page.locator(`${section} tr`, { hasText }).first();
  const cells = await row.locator("th, td:not(.toggle)").allInnerTexts();
  return cells.map((text) => text.replace(/\s+/g, " ").trim());
}
