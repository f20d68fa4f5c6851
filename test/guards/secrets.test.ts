import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import sharp from 'sharp';
import { afterAll, beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { LocalComputer } from '../../desktop/local.ts';
import { allPids } from '../../desktop/system/proc.ts';
import { expect as see } from '../../index.ts';
import { Desktop } from '../../library/desktop.ts';
import { type ScriptedReply, startModelServer } from '../providers/index.ts';
import { deskhand } from '../support/cli.ts';
import { fixture, readIfThere, tempFolder } from '../support/files.ts';
import { forms } from '../support/forms.ts';
import { Probe } from '../support/probe.ts';

const value = 'Marmalade-Ostrich';
const onWhite = ['-bg', 'white', '-fg', 'black'];
let computer: LocalComputer;
let desktop: Desktop;

beforeAll(async () => {
  computer = await LocalComputer.launch();
  desktop = await Desktop.on(computer, { timeout: 30_000 });
  for (const [name, text, scope] of [
    ['PIN', 'only-for-passwords'],
    ['CODE', 'Zoë-東京-4711', 'Supplier'],
    ['WORD', value, 'any'],
  ] as const) {
    await desktop.query('declare', { name, value: text, scope });
  }
});
afterAll(() => desktop.close());
beforeEach(() => desktop.reset());

const typeAsModel = async (secret: string) => (await computer.act({ actions: [{ type: 'type', secret }] })).results[0];

/** What a reader can make out, by a tesseract of the test's own. */
async function legible(png: Buffer) {
  const input = await sharp(png).resize(2560).png().toBuffer();
  return (await execa('tesseract', ['stdin', 'stdout', '--psm', '11'], { input, env: { OMP_THREAD_LIMIT: '1' } }))
    .stdout;
}

test('a model may type a secret into a password field, and elsewhere only as far as it was widened', async () => {
  await desktop.open(forms.gtk3);
  await desktop.getByLabel('Supplier').click();
  expect(await typeAsModel('PIN')).toMatchObject({
    error: { code: 'secret_not_allowed', message: expect.stringContaining('--secret PIN@TITLE') },
  });
  expect(await typeAsModel('OTHER')).toMatchObject({ error: { code: 'unknown_secret' } });
  expect(await typeAsModel('CODE')).toEqual({ status: 'ok' });
  await desktop.getByLabel('Password').click();
  expect(await typeAsModel('PIN')).toEqual({ status: 'ok' });
  await desktop.getByRole('button', { name: 'Save', exact: true }).click();
  await see(desktop.getByText(/^Saved/)).toHaveText('Saved ${CODE}|18|false|France');

  const probe = new Probe();
  await desktop.open(probe.command);
  expect(await typeAsModel('CODE')).toMatchObject({ error: { code: 'secret_not_allowed' } });
  await desktop.keyboard.type([{ secret: 'CODE' }]);
  await expect.poll(() => probe.text()).toBe('Zoë-東京-4711');
  const keymap = (await computer.machine.x.request('GetKeyboardMapping', 8, 248)).flat();
  expect(keymap.filter((keysym) => [0xeb, 0x1006771, 0x1004eac].includes(keysym))).toEqual([]);
});

test('a secret cannot be widened or replaced once it is declared', async () => {
  await expect(desktop.query('declare', { name: 'PIN', value: 'only-for-passwords', scope: 'any' })).rejects.toThrow(
    'already',
  );
  await expect(desktop.query('declare', { name: 'PIN', value: 'something else' })).rejects.toThrow('already');
});

test.each([
  [
    'a field and a label',
    forms.gtk3,
    async () => {
      await desktop.getByLabel('Supplier').fill([{ secret: 'WORD' }]);
      await desktop.getByRole('button', { name: 'Save', exact: true }).click();
    },
  ],
  [
    'a terminal, after its line has moved',
    ['xterm', ...onWhite],
    async () => {
      await desktop.keyboard.type(['word=', { secret: 'WORD' }, '\nclear; echo; echo Country; echo; echo $word\n']);
      await see(desktop.getByText('Country')).toBeVisible();
    },
  ],
  [
    'a title',
    ['xterm', ...onWhite, '-T', `Report for ${value}`, '-e', 'sh', '-c', 'echo Country; read line'],
    async () => undefined,
  ],
])('it is masked in %s, and the rest stays legible', async (_where, command, show) => {
  await desktop.open(command);
  await show();
  const { rgb, ...size } = await computer.machine.mirror.frame();
  expect(
    await legible(
      await sharp(rgb, { raw: { ...size, channels: 3 } })
        .png()
        .toBuffer(),
    ),
  ).toMatch(/arma[li]ade/);
  const words = await legible(await desktop.screenshot());
  expect(words).not.toMatch(/arma[li]|Ostri/);
  expect(words).toContain('Country');
  expect(JSON.stringify([await desktop.ariaSnapshot(), await desktop.windows()])).not.toContain(value);
});

test.each([
  ['firefox', 'page', (url: string) => ['firefox-esr', url]],
  ['chromium', 'browser', (url: string) => [...forms.chromium.slice(0, -1), `--app=${url}`]],
])(
  "on a page in %s it stays masked behind the %s's dialog, which hides the page's tree",
  { tags: ['wide'] },
  async (_name, owner, open) => {
    await desktop.open(open(`file://${fixture('masked.html')}#${value}`), { window: 'Masked page' });
    await desktop.getByLabel('Code').fill('styled as dots');
    const line = await desktop.getByText('Your key is').boundingBox();
    await desktop.getByRole('button', { name: `Ask in the ${owner}` }).click();
    await see(desktop.getByRole('button', { name: 'OK', exact: true })).toBeVisible();
    expect(await desktop.ariaSnapshot()).not.toContain('Your key');

    const { rgb, ...size } = await computer.machine.mirror.frame();
    const partOf = (image: sharp.Sharp, top: number) =>
      image
        .extract({ left: line.x, top: top - 4, width: 290, height: 30 })
        .normalise({ lower: 0, upper: 100 })
        .png()
        .toBuffer();
    const bare = sharp(rgb, { raw: { ...size, channels: 3 } });
    expect(await legible(await partOf(bare, line.y))).toMatch(/arma[li]ade/);
    const shown = await desktop.screenshot();
    expect(await legible(await partOf(sharp(shown), line.y))).not.toMatch(/arma[li]|Ostri/);
    expect(await legible(await partOf(sharp(shown), line.y - 40))).toContain('Code');
  },
);

test("in a run, the value reaches the app and nothing else: no request, record, log, argument or app's environment", async () => {
  const secret = 'Quince-Walrus-1959';
  const cwd = tempFolder();
  const file = join(tempFolder(), 'secret');
  writeFileSync(file, `\ufeff${secret}\r\n`);
  const probe = new Probe();
  const script: ScriptedReply[] = [{ calls: [{ type: 'type', text: 'a${TOKEN}b ${HOME}' }] }, { text: 'Done.' }];
  const exposed = new Set<number>();
  await using model = await startModelServer('openai', ({ turn }) => {
    // The command's own arguments hold the task, in which this test has put the value.
    const holds = (pid: number, part: string) =>
      readIfThere(`/proc/${pid}/${part}`)?.replace(`Log in with ${secret}`, '').includes(secret);
    for (const pid of allPids()) if (holds(pid, 'cmdline') || holds(pid, 'environ')) exposed.add(pid);
    return script[turn - 1] ?? {};
  });
  const args = [
    'run',
    `Log in with ${secret}`,
    '--port',
    '0',
    '--open',
    probe.command.join(' '),
    '--secret',
    'TOKEN@any',
    '--save-flow',
    'flow.yaml',
  ];
  // The second variable shows whether the controller's environment is handed down.
  const controller = deskhand(args, { cwd, env: { ...model.env, TOKEN_FILE: file, COPY: secret } });
  const { exitCode, stdout, stderr } = await controller;
  expect([exitCode, probe.text(), [...exposed]]).toEqual([0, `a${secret}b \${HOME}`, [controller.pid]]);
  expect(model.requests[0]?.seen?.text).toMatch(/Log in with \$\{TOKEN\}.*You may use these secrets/s);
  const written = readdirSync(cwd, { recursive: true, encoding: 'utf8' })
    .map((name) => join(cwd, name))
    .filter((path) => statSync(path).isFile());
  expect(
    [
      JSON.stringify(model.requests.map(({ body }) => body)),
      stdout,
      stderr,
      ...written.map((path) => readFileSync(path, 'latin1')),
    ].join(),
  ).not.toContain(secret);
  expect(readFileSync(join(cwd, 'flow.yaml'), 'utf8')).toContain('secrets: [TOKEN]');
  expect(await legible(model.requests[1]?.seen?.picture.png ?? Buffer.alloc(0))).not.toMatch(/Quince|Walrus/);
});

test.each([
  [['--secret', 'MISSING'], 'set MISSING or MISSING_FILE'],
  [['--secret', 'PASSWORD=hunter2'], 'and never its value'],
])('%j is refused', async (args, message) => {
  const { exitCode, stderr } = await deskhand(['serve', '--port', '0', ...args]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(stderr).not.toContain('hunter2');
});

test('a window of noise, which cannot be read in time, is withheld', { tags: ['wide'] }, async () => {
  const script = `import os, tkinter as tk
root = tk.Tk()
noise = tk.PhotoImage(data=b"P5 1200 700 255 " + os.urandom(1200 * 700))
tk.Label(root, image=noise, bd=0).pack()
root.mainloop()`;
  await desktop.open(['/usr/bin/python3', '-c', script]);
  const { reader } = await computer.machine.sight();
  // How long the engine takes over noise depends on the machine, so here its time is up at once.
  const late = vi.spyOn(reader, 'readPicture').mockResolvedValue(undefined);
  await desktop.find({ at: [5, 5], window: { text: 'tk', mode: 'whole' } }).hover();
  await desktop.query('declare', { name: 'MORE', value: 'another-secret' });
  const middle = await sharp(await desktop.screenshot())
    .extract({ left: 200, top: 200, width: 800, height: 400 })
    .toBuffer();
  late.mockRestore();
  expect((await sharp(middle).stats()).channels[0]).toMatchObject({ min: 0x55, max: 0x55 });
});

test('no frame for a video shows a secret that is half typed', async () => {
  await desktop.query('declare', { name: 'LONG', value: 'Walrus-Pudding-'.repeat(40) });
  await desktop.open(forms.gtk3);
  await desktop.getByLabel('Supplier').click();
  const { x, y, width, height } = await desktop.getByLabel('Supplier').boundingBox();
  const inField = { left: x + 4, top: y + 4, width: width - 8, height: height - 8 };
  const typing = desktop.keyboard.type([{ secret: 'LONG' }]).then(() => true);
  const dark: number[] = [];
  do {
    const pixels = await sharp((await computer.observe()).picture.png)
      .extract(inField)
      .greyscale()
      .raw()
      .toBuffer();
    dark.push(pixels.filter((shade) => shade < 0x50).length);
  } while (!(await Promise.race([typing, Promise.resolve(false)])));

  expect(Math.max(...dark)).toBeLessThan(40);
});
