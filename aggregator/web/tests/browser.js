// Opens reports in the system's Chromium, as the real exporter writes them.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, before, it } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

export function launchBrowser() {
  const executablePath = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);
  assert.ok(executablePath, "the page's tests need `chromium` on PATH");
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ];
  return chromium.launch({ executablePath, args });
}

/** Writes the files of a "report" or a "history" into a new folder, which the caller removes. */
export function exported(kind, fixture) {
  const exporter = process.env.QAAS_RENDER_REPORT;
  assert.ok(exporter, "set QAAS_RENDER_REPORT to the build's tests/render_report, or use ctest");
  const folder = mkdtempSync(join(tmpdir(), "qaas-page-"));
  writeFileSync(join(folder, "fixture.json"), JSON.stringify(fixture));
  const options = kind === "history" ? ["--history"] : [];
  execFileSync(exporter, [...options, join(folder, "fixture.json"), folder]);
  return folder;
}

/** Calls `use` with the page and the results folder. Any error, dialog or request is a failure. */
async function withPage(browser, kind, fixture, options, use) {
  const folder = exported(kind, fixture);
  const page = await browser.newPage({ offline: true, ...options });
  page.setDefaultTimeout(180_000);
  try {
    const address = pathToFileURL(join(folder, `${kind}.html`)).href;
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => faults.push(message.text()));
    page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
    page.on("request", (request) => request.url() === address || faults.push(request.url()));
    await page.goto(address);
    // The page's policy forbids the `eval` with which `waitForFunction` polls.
    await page.locator(".plot:empty").first().waitFor({ state: "detached" });
    assert.deepEqual(faults, []);
    await use(page, folder);
    assert.deepEqual(faults, []);
  } finally {
    await page.close();
    rmSync(folder, { recursive: true });
  }
}

/** Gives the enclosing suite a browser, and a function that declares a test of one page. */
export function pageTests(kind = "report") {
  let browser;
  before(async () => {
    browser = await launchBrowser();
  });
  after(() => browser?.close());
  return (behaviour, fixture, check, options = {}) =>
    it(behaviour, () => withPage(browser, kind, fixture, options, check));
}

export const textOf = (page, selector) => page.locator(selector).innerText();
export const countOf = (page, selector) => page.locator(selector).count();
export const overflow = (page) =>
  page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
