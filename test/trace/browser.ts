// Debian's Chromium, for reports that are opened from disk.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';

let launching: Promise<Browser> | undefined;
afterAll(async () => (await launching)?.close());

function launch() {
  const paths = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'chromium'));
  const executablePath = paths.find((path) => existsSync(path));
  if (!executablePath) throw new Error('These tests need chromium on PATH: run scripts/test, which installs it.');
  return chromium.launch({
    executablePath,
    chromiumSandbox: process.getuid?.() !== 0,
    args: [
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
      '--disable-quic',
      '--no-first-run',
    ],
  });
}

/** The test fails if the page logs an error, breaks its own policy, or asks for anything outside its folder. */
export async function openReport(folder: string) {
  launching ??= launch();
  const page = await (await launching).newPage({ viewport: { width: 1280, height: 800 } });
  const base = `${pathToFileURL(folder).href}/`;
  const faults: string[] = [];
  const requests: string[] = [];
  page.on('request', (request) => requests.push(request.url()));
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  onTestFinished(async () => {
    await page.close();
    expect([...faults, ...requests.filter((url) => !url.startsWith(base) && !url.startsWith('data:'))]).toEqual([]);
  });
  await page.goto(`${base}report.html`);
  return { page, requests };
}
