// Debian's Chromium, for reports that are opened from disk.
import { pathToFileURL } from 'node:url';
import type { Browser } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import { launchBrowser } from '../support/chromium.ts';

let launching: Promise<Browser> | undefined;
afterAll(async () => (await launching)?.close());

/** The test fails if the page logs an error, breaks its own policy, or asks for anything outside its folder. */
export async function openReport(folder: string) {
  launching ??= launchBrowser();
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
