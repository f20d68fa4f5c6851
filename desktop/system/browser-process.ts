// How the keeper starts the desktop's browser. Its pipe goes to the controller alone, and no debugging port is opened.
import { createHash, X509Certificate } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { ProxySettings } from './proxy-settings.ts';

/** A profile apart from that of a Chromium which somebody opens, so neither hands its windows to the other. */
const profile = '.config/deskhand-browser';

/** Chromium refuses this port, so a request to it never leaves the browser. */
const nowhere = 'https://nowhere.invalid:1';

const disabledFeatures = [
  // Playwright loses a page that is made ahead of time.
  'Prerender2',
  // These call home.
  'Translate,AutofillServerCommunication,OptimizationHints,NetworkTimeServiceQuerying',
  // Two hidden windows, which every walk of the tree would read.
  'WebUIOmniboxPopup,WebUIOmniboxAimPopup',
];

const flags = [
  '--remote-debugging-pipe --no-first-run --start-maximized --force-device-scale-factor=1 --password-store=basic',
  '--disable-background-networking --disable-component-update --disable-sync --disable-domain-reliability',
  // No switch turns off its look for Google accounts, or the components that it fetches on demand.
  `--gaia-url=${nowhere} --component-updater=url-source=${nowhere} --gcm-checkin-url=${nowhere}`,
  // Bars and bubbles would lie over the page.
  '--test-type --hide-crash-restore-bubble --disable-search-engine-choice-screen',
  '--disable-smooth-scrolling --force-renderer-accessibility',
  // Playwright loses a page that is kept for Back.
  `--disable-back-forward-cache --disable-features=${disabledFeatures.join()}`,
  // A tab that is behind a native app must still answer.
  '--disable-backgrounding-occluded-windows --disable-renderer-backgrounding',
].flatMap((words) => words.split(' '));

function networkFlags({ port, certificate }: ProxySettings): string[] {
  const key = certificate && new X509Certificate(certificate).publicKey.export({ type: 'spki', format: 'der' });
  return [
    `--proxy-server=http://127.0.0.1:${port}`,
    '--proxy-bypass-list=<-loopback>',
    ...(key ? [`--ignore-certificate-errors-spki-list=${createHash('sha256').update(key).digest('base64')}`] : []),
  ];
}

/** Makes the profile ready, and gives the command. */
export function prepareBrowser(home: string, network: ProxySettings | undefined): string[] {
  const folder = join(home, profile);
  // Only one desktop has a home at a time. A lock from another container would keep Chromium from starting.
  for (const name of ['Lock', 'Socket', 'Cookie']) rmSync(join(folder, `Singleton${name}`), { force: true });
  return [
    'chromium',
    `--user-data-dir=${folder}`,
    ...flags,
    ...(network ? networkFlags(network) : []),
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    'about:blank',
  ];
}
