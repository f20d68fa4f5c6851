import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

/** The headless shell opens a tab for less than half of what the whole browser needs. */
const program = 'chromium-headless-shell';

export function launchBrowser() {
  const paths = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, program));
  const executablePath = paths.find((path) => existsSync(path));
  if (!executablePath) throw new Error(`These tests need ${program} on PATH: run scripts/test, which installs it.`);
  return chromium.launch({
    executablePath,
    chromiumSandbox: process.getuid?.() !== 0,
    args: [
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
    ],
  });
}
