// Makes the README's recording: follows the spreadsheet guide, and films the desktop above what the terminal prints.
import { randomUUID } from 'node:crypto';
import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import sharp from 'sharp';
import { sleep } from '../base/poll.ts';
import { guide } from '../test/docs/guide.ts';
import { removeTempFolders, root, tempFolder } from '../test/support/files.ts';

/** The part of the screen that has HomeBank's windows. */
const view = { left: 120, top: 56, width: 1040, height: 658 };
const terminal = { rows: 11, columns: 112, lineHeight: 19, margin: 10 };
const terminalHeight = terminal.rows * terminal.lineHeight + 2 * terminal.margin;
const wrapped = new RegExp(`.{1,${terminal.columns}}( |$)`, 'g');
const longestStillMs = 900;
const readingMs = 4000;

type Frame = { screen: Buffer; lines: string[]; ms: number };

const cwd = tempFolder();
const token = randomUUID();
const frames: Frame[] = [];
const lines: string[] = [];

function addFrame(screen: Buffer | undefined, ms: number): void {
  const last = frames.at(-1);
  if (!screen) return;
  if (last?.screen.equals(screen) && last.lines.length === lines.length)
    last.ms = Math.min(last.ms + ms, longestStillMs);
  else frames.push({ screen, lines: [...lines], ms: Math.min(ms, longestStillMs) });
}

/** The screen while an app is open. There is none while the desktop starts or ends. */
async function screenOf(url: string): Promise<Buffer | undefined> {
  try {
    const response = await fetch(`${url}/v1/screenshot`, { headers: { authorization: `Bearer ${token}` } });
    if (!response.ok) return undefined;
    const picture = sharp(await response.arrayBuffer()).extract(view);
    const pixels = await picture.removeAlpha().raw().toBuffer();
    const isBare = pixels.subarray(3).equals(pixels.subarray(0, -3));
    return isBare ? undefined : pixels;
  } catch {
    return undefined;
  }
}

/** A picture that was taken while a window was being drawn is torn, and differs from the next. */
async function wholeScreenOf(url: string): Promise<Buffer | undefined> {
  const [first, second] = [await screenOf(url), await screenOf(url)];
  return first && second?.equals(first) ? first : undefined;
}

async function film(command: string): Promise<void> {
  const [, typed = '', exitCode = '0'] = /^(.*?)(?: +# exits with (\d+))?$/.exec(command) ?? [];
  lines.push(`$ ${typed}`);
  const shell = execa('bash', ['-c', `deskhand() { "$NODE" "$MAIN" "$@"; }\n${typed}`], {
    cwd,
    env: { NODE: process.execPath, MAIN: join(root, 'cli/main.ts'), DESKHAND_TOKEN: token, NO_COLOR: '1' },
    stdin: 'ignore',
    all: true,
    reject: false,
  });
  const seen = { url: '', isOpen: false, hasEnded: false };
  const listen = async (): Promise<void> => {
    for await (const line of shell.iterable({ from: 'all' })) {
      seen.url ||= /(http:\S+)\/#token/.exec(line)?.[1] ?? '';
      seen.isOpen ||= line.includes('open: ');
      // The link holds a token, and the notice is about this script's way of starting the desktop.
      if (!/#token|natively/.test(line)) lines.push(...(line.match(wrapped) ?? []));
    }
    seen.hasEnded = true;
  };
  const watch = async (): Promise<void> => {
    while (!seen.hasEnded) {
      const began = performance.now();
      const [screen] = await Promise.all([seen.isOpen ? wholeScreenOf(seen.url) : undefined, sleep(120)]);
      addFrame(screen, performance.now() - began);
    }
  };
  await Promise.all([listen(), watch()]);
  const ended = await shell;
  if (ended.exitCode !== Number(exitCode)) throw new Error(`${typed} exited with ${ended.exitCode}:\n${ended.all}`);
  const screen = frames.at(-1)?.screen;
  if (screen) frames.push({ screen, lines: [...lines], ms: ended.all ? readingMs : longestStillMs });
}

function draw({ screen, lines: printed }: Frame): Promise<Buffer> {
  const rows = printed.slice(-terminal.rows).map((line, row) => {
    const colour = line.startsWith('$') ? '#7ee0b8' : /failed|reads "/.test(line) ? '#ffab9e' : '#e6edf3';
    const text = line.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
    return `<text x="${terminal.margin}" y="${terminal.margin + (row + 0.75) * terminal.lineHeight}" fill="${colour}">${text}</text>`;
  });
  const svg = `<svg width="${view.width}" height="${terminalHeight}" xml:space="preserve" font-family="DejaVu Sans Mono" font-size="15">${rows.join('')}</svg>`;
  return sharp(screen, { raw: { width: view.width, height: view.height, channels: 3 } })
    .extend({ bottom: terminalHeight, background: '#10161d' })
    .composite([{ input: Buffer.from(svg), gravity: 'south' }])
    .png({ compressionLevel: 1 })
    .toBuffer();
}

try {
  const { files, commands } = guide('spreadsheet');
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  for (const command of commands.join('').trimEnd().split('\n'))
    if (!command.startsWith('export ')) await film(command);

  const pictures: Buffer[] = [];
  for (const frame of frames) pictures.push(await draw(frame));
  const path = join(root, 'docs/demo.gif');
  await sharp(pictures, { join: { animated: true } })
    .gif({ delay: frames.map(({ ms }) => Math.round(ms)), dither: 0, effort: 4 })
    .toFile(path);
  console.log(`Wrote ${path}: ${frames.length} frames, ${Math.round(statSync(path).size / 1000)} kB.`);
} finally {
  removeTempFolders();
}
