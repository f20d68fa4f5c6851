// Checks what deskhand needs from this machine. It sends no request to any model.
import { accessSync, constants } from 'node:fs';
import { checkCloud, cloudsSetIn } from '../agent/clouds/check.ts';
import { chooseModel, providers } from '../agent/models.ts';
import type { CloudName } from '../agent/settings.ts';
import { messageOf } from '../base/errors.ts';
import { isInstalled } from '../base/installed.ts';
import { inImage } from '../base/package.ts';
import { programSupport } from '../desktop/programs/python.ts';
import { isolation } from '../desktop/system/helpers.ts';
import { chromiumMissing } from '../protocol/browser.ts';
import { pythonMissing } from '../protocol/programs.ts';
import { isolationNotes } from './host.ts';
import { print } from './terminal.ts';

/** A `note` is something missing that deskhand can work without. */
type Finding = [level: 'ok' | 'note' | 'fix', text: string];

/** Programs that some features need, with their Debian packages. */
const optionalPrograms = {
  xterm: 'xterm',
  mousepad: 'mousepad',
  pcmanfm: 'pcmanfm',
  galculator: 'galculator',
  xclip: 'xclip',
  tesseract: 'tesseract-ocr',
  'firefox-esr': 'firefox-esr',
  soffice: 'libreoffice-calc',
  ffmpeg: 'ffmpeg',
};

async function attempt(check: () => string | Promise<string>, level: Finding[0] = 'fix'): Promise<Finding> {
  try {
    return ['ok', await check()];
  } catch (error) {
    return [level, messageOf(error)];
  }
}

async function tryDesktop(): Promise<string> {
  const { LocalComputer } = await import('../desktop/local.ts');
  const computer = await LocalComputer.launch();
  try {
    const { results } = await computer.act({ actions: [{ type: 'move', x: 1, y: 1 }], screenshot: true });
    if (results[0]?.error) throw new Error(results[0].error.message);
    return 'A desktop starts, takes input and gives a screenshot.';
  } finally {
    await computer.close();
  }
}

function programs(): Finding {
  const missing = Object.entries(optionalPrograms).filter(([program]) => !isInstalled(program));
  if (missing.length === 0) return ['ok', 'Every app and optional program is installed.'];
  const packages = missing.map(([, name]) => name).join(' ');
  const fix = inImage ? "build the image's default target" : `run "sudo apt-get install ${packages}"`;
  return ['note', `Not installed: ${missing.map(([program]) => program).join(', ')}. If you need them, ${fix}.`];
}

function python(): Finding {
  return programSupport().hasPython
    ? ['ok', 'Python and Pillow are there for the code route.']
    : ['note', pythonMissing];
}

function browser(): Finding {
  return programSupport().hasChromium
    ? ['ok', 'Chromium is there for the browser and playwright routes, goto and --cdp.']
    : ['note', chromiumMissing];
}

function keys(via: CloudName | undefined): Promise<Finding>[] {
  const all = Object.values(providers);
  const set = all.filter(({ keyVariable }) => process.env[keyVariable]?.trim());
  // Beside a vendor's key, a cloud's variables may be there for other work.
  const level = via || set.length === 0 ? 'fix' : 'note';
  const clouds = (via ? [via] : cloudsSetIn(process.env)).map((each) =>
    attempt(() => checkCloud(each, process.env, each === via), level),
  );
  if (set.length + clouds.length === 0) {
    const names = all.map(({ keyVariable }) => keyVariable).join(', ');
    return [
      Promise.resolve(['note', `No API key is set. To use a model, set one of ${names}. To check a cloud, add --via.`]),
    ];
  }
  const vendors = set.map(({ keyVariable, defaultModel }) =>
    attempt(() => `${keyVariable} is set, for ${chooseModel(defaultModel, process.env).model.id}. It was not tried.`),
  );
  return [...vendors, ...clouds];
}

function folder(): Finding {
  try {
    // With separate users, the root helper writes there on the controller's behalf.
    if (isolation() !== 'separate-users') accessSync('.', constants.W_OK);
    return ['ok', `Runs are recorded under ${process.cwd()}.`];
  } catch {
    return ['note', `${process.cwd()} is not writable: start from another folder, or give runs an --out folder.`];
  }
}

export async function doctorCommand({ via }: { via?: CloudName }): Promise<void> {
  const warning = isolationNotes[isolation()];
  const findings: Finding[] = [
    await attempt(tryDesktop),
    programs(),
    python(),
    browser(),
    warning ? ['note', warning] : ['ok', 'Apps run as another user, and cannot read keys, tokens or traces.'],
    folder(),
    ...(await Promise.all(keys(via))),
  ];
  for (const [level, text] of findings) print(`${level.padEnd(4)}  ${text}`);
  if (findings.some(([level]) => level === 'fix')) process.exitCode = 2;
}
