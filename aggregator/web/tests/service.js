// A real controller with its dashboard, and real agents, in a temporary folder.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

const SLEEPER = new URL("../../../tests/programs/sleeper.c", import.meta.url);

export class Service {
  #folder = mkdtempSync(join(tmpdir(), "qaas-dashboard-"));
  #environment = { PATH: process.env.PATH, HOME: this.#folder, QAAS_SCRATCH: this.path("scratch") };
  #daemons = [];
  #controller;
  /** All that the daemons have logged. */
  log = "";
  url;

  path(...names) {
    return join(this.#folder, ...names);
  }

  accessFile(holder) {
    return this.path("controller", `${holder}.access`);
  }

  tokenOf(holder) {
    return /^token: (.*)$/m.exec(readFileSync(this.accessFile(holder), "utf8"))[1];
  }

  #program(name) {
    assert.ok(process.env.QAAS_BIN, "set QAAS_BIN to the build's bin folder, or use ctest");
    return join(process.env.QAAS_BIN, name);
  }

  #start(name, words) {
    const options = { env: this.#environment, stdio: ["ignore", "ignore", "pipe"] };
    const daemon = spawn(this.#program(name), words, options);
    daemon.stderr.on("data", (text) => (this.log += text));
    this.#daemons.push(daemon);
    return daemon;
  }

  async #stop(daemon, signal) {
    if (daemon.kill(signal)) await once(daemon, "exit");
  }

  /** On the port that it had before, if any. */
  async startController() {
    const address = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const words = ["--home", this.path("controller"), "--dashboard", address];
    this.#controller = this.#start("qaas-controller", words);
    const lines = createInterface({ input: this.#controller.stderr });
    this.url = await new Promise((resolve, reject) => {
      lines.on("line", (line) => /"started"/.test(line) && resolve(JSON.parse(line).dashboard));
      lines.on("close", () => reject(new Error(`the controller did not start:\n${this.log}`)));
    });
  }

  killController() {
    return this.#stop(this.#controller, "SIGKILL");
  }

  startAgent(name, settings) {
    mkdirSync(this.path("scratch"), { recursive: true });
    writeFileSync(this.path(`${name}.yaml`), JSON.stringify(settings));
    const places = ["--home", this.path(name), "--config", this.path(`${name}.yaml`)];
    this.#start("qaas-agent", ["--access", this.accessFile("agent"), "--name", name, ...places]);
  }

  async qaas(holder, ...words) {
    const all = ["--access", this.accessFile(holder), ...words];
    const options = { env: this.#environment, cwd: this.#folder };
    return (await promisify(execFile)(this.#program("qaas"), all, options)).stdout;
  }

  async addUser(name) {
    // An agent that is not root serves only its own account.
    const account = process.getuid() === 0 ? "nobody" : userInfo().username;
    const text = await this.qaas("admin", "user", "add", name, "--account", account);
    writeFileSync(this.accessFile(name), text, { mode: 0o600 });
  }

  /** Returns its id. Its builds last until `releaseBuilds`. */
  async submit(holder, settings) {
    const project = mkdtempSync(this.path("project-"));
    copyFileSync(SLEEPER, join(project, "sleeper.c"));
    const hold = `until [ -e '${this.path("released")}' ]; do sleep 0.1; done`;
    writeFileSync(join(project, "Makefile"), `sleeper: sleeper.c\n\t${hold}\n\t$(CC) -o $@ $<\n`);
    const campaign = {
      build: { executable: "sleeper" },
      check: [{ value: "answer = (\\S+)" }],
      variants: [{ name: "brief", add_flags: "-DMS=20" }],
      measure: { rounds: 2 },
      profile: "none",
      ...settings,
    };
    writeFileSync(join(project, "qaas.yaml"), JSON.stringify(campaign));
    return (await this.qaas(holder, "submit", join(project, "qaas.yaml"))).trim();
  }

  releaseBuilds() {
    writeFileSync(this.path("released"), "");
  }

  async close() {
    for (const daemon of this.#daemons.reverse()) await this.#stop(daemon, "SIGTERM");
    rmSync(this.#folder, { recursive: true });
  }
}
