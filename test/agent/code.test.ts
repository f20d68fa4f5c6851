// The code route, with real Python, against the probe app.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { assertMayRunPrograms } from '../../agent/tools/programs.ts';
import { LocalComputer } from '../../desktop/local.ts';
import { programSupport } from '../../desktop/programs/python.ts';
import { processStat } from '../../desktop/system/proc.ts';
import { Desktop } from '../../library/desktop.ts';
import { RemoteComputer } from '../../protocol/remote.ts';
import { deskhand, type Served, startServe, tokens } from '../support/cli.ts';
import { readIfThere, tempFolder } from '../support/files.ts';
import { act, isRunning, Probe } from '../support/probe.ts';
import { answers, bash, limitSeconds, python } from './programs.ts';
import { colours, done, type Move, runScript, scriptedModel } from './scripted.ts';

const code = { route: 'code' } as const;

describe('on a local desktop', () => {
  let computer: LocalComputer;
  let probe: Probe;
  const run = async (...moves: Move[]) => answers((await runScript(computer, 'openai', [...moves, done], code)).seen);

  beforeAll(async () => {
    computer = await LocalComputer.launch({ size: '1920x1080' });
    probe = await Probe.open(computer);
  });
  afterAll(() => computer?.close());
  beforeEach(async () => {
    if (probe.text()) await act(computer, { type: 'key', keys: 'ctrl+a' }, { type: 'key', keys: 'BackSpace' });
    probe.forget();
  });

  test('it needs an opt-in outside the image', async () => {
    await expect(assertMayRunPrograms(code, programSupport)).rejects.toThrow('--unsandboxed');
    await expect(assertMayRunPrograms({ shell: true }, computer)).rejects.toMatchObject({ code: 'usage' });
    await assertMayRunPrograms({ ...code, unsandboxed: true }, computer);
    await assertMayRunPrograms({}, programSupport);
  });

  test.each(['anthropic', 'openai', 'gemini'] as const)(
    '%s finds, clicks and sees in its own space',
    async (vendor) => {
      const moves = [
        python(
          'from PIL import ImageChops',
          'shot = pyautogui.screenshot()',
          `away = ImageChops.difference(shot, PIL.Image.new("RGB", shot.size, (${colours.target.join()})))`,
          'left, top, right, bottom = away.convert("L").point(lambda level: level == 0).getbbox()',
          'width, height = pyautogui.size()',
          'x, y = (left + right) * width // shot.width // 2, (top + bottom) * height // shot.height // 2',
          'log(width)',
        ),
        python(
          'pyautogui.click(x, y); pyautogui.write("Zoë\\n")',
          'print(pyautogui.position() == (x, y), pyautogui.pixelMatchesColor(x + 3, y + 3, (255, 0, 255)))',
          'display(pyautogui.screenshot(region=(x - 2, y - 2, 4, 4)))',
        ),
        done,
      ];
      const { result, seen, trace } = await runScript(computer, vendor, moves, code);
      expect(result.status).toBe('done');
      expect(answers(seen)).toEqual([`${vendor === 'gemini' ? 1000 : seen[0]?.picture.width}`, 'True True']);
      expect(probe.events('press')).toMatchObject([{ onTarget: true }]);
      expect(probe.text()).toBe('Zoë\n');
      const shown = seen[2]?.images.find(({ width }) => width < 20);
      expect((await sharp(shown?.png).stats()).channels.slice(0, 3).map(({ mean }) => mean)).toEqual(colours.target);
      expect(trace.all('action.started').map(({ action }) => action.type)).toContain('click');
    },
  );

  test("the module has PyAutoGUI's meanings", async () => {
    const told = await run(
      python(
        'import pyautogui as p',
        'p.PAUSE, p.FAILSAFE = 0.5, False',
        'w, h = p.size()',
        'p.doubleClick((w * 0.7, h * 0.5)); p.rightClick(); p.middleClick()',
        'p.scroll(1); p.vscroll(-2); p.hscroll(1)',
        'with p.hold("shift"): p.click(w * 0.7, h * 0.7, duration=1, tween=p.easeInQuad)',
        'p.moveTo(w // 2 + 20, 10); p.move(0, 10); p.dragTo(w - 20, 20, 0.5, button="left")',
        'p.write(["a", "b", "multiply", "left"]); p.press("backspace", presses=2); p.typewrite("cx\\b", interval=0.1)',
        'p.hotkey("ctrl", "end"); p.keyDown("shiftleft"); p.press(["d", " "]); p.keyUp("shiftleft")',
        'p.onScreen(w, 0), p.onScreen((0, 0))',
      ),
      python('pyautogui.locateOnScreen("a.png")'),
    );
    expect(told).toEqual(['(False, True)', expect.stringContaining('has no locateOnScreen')]);
    const presses = probe.events('press').map(({ button, count, held }) => [button, count, ...held].join(' '));
    expect(presses).toEqual(['1 1', '1 1', '1 2', '3 1', '2 1', '1 1 shift']);
    expect(probe.events('scroll').map(({ way }) => way)).toEqual(['up', 'down', 'down', 'right']);
    expect(probe.events('drop')).toMatchObject([{ text: 'parcel' }]);
    expect(probe.text()).toBe('c*D ');
  });

  test('a point that is None, half given or no number raises and sends nothing', async () => {
    const calls = [
      'click(None)',
      'click(x=None, y=None)',
      'rightClick(900)',
      'doubleClick((900, None))',
      'mouseDown(y=300)',
      'click(True, False)',
      'click(900, float("nan"))',
      'click({"x": 900, "y": 300})',
      'scroll(1, None, None)',
      'moveTo(None)',
      'dragTo(None, None)',
    ];
    const told = await run(
      python(
        'import pyautogui as p',
        'p.moveTo(900, 200); p.moveTo(None, 300)',
        `for call in ${JSON.stringify(calls)}:`,
        '  try: eval("p." + call); print(call, "ran")',
        '  except p.PyAutoGUIException as error: print(str(error)[:25])',
        'tuple(p.position())',
      ),
    );
    expect(told[0]?.split('\n')).toEqual([...calls.map(() => 'A point needs two numbers'), '(900, 300)']);
    expect(probe.events('press', 'scroll')).toEqual([]);
  });

  test('after an error, a timeout or a crash the model learns what ran and what is left', async () => {
    const told = await run(
      python('kept = 7', 'pyautogui.write("a")', 'pyautogui.click(5000, 1)', 'pyautogui.write("b")'),
      () => {
        limitSeconds(0.5);
        return python('while True: pass');
      },
      () => {
        limitSeconds(60);
        return python('kept');
      },
      python('import os', 'print("last words")', 'os._exit(3)'),
      python('kept'),
      python('while True: print("x" * 9999)'),
      python(`#${'é'.repeat(33_000)}`),
    );
    expect(told[0]).toMatch(/line 3.*off the screen.*already run.*1\. type "a"\n\nVariables are kept/s);
    expect(told[1]).toMatch(/ran for 0.5 s.*Variables are kept/s);
    expect(told[2]).toBe('7');
    expect(told[3]).toMatch(/last words.*exited with code 3.*gone/s);
    expect(told[4]).toContain("NameError: name 'kept'");
    expect(told[5]).toMatch(/left out here.*after printing/s);
    expect(told[5]?.length).toBeLessThan(31_000);
    expect(told[6]).toContain('64 KiB');
    expect(probe.text()).toBe('a');
  });

  test('Python has no display, and what it sends is checked', async () => {
    const told = await run(
      python('import os, link', 'print(*sorted(os.environ))'),
      python('link.ask(kind="action", action={"type": "open", "command": ["xterm"]})'),
      python('link.ask(kind="display", png="iVBORw0KGgo=")'),
      python('for _ in range(9): display(PIL.Image.new("RGB", (9, 9)))'),
      python('link.ask(kind="nonsense")'),
    );
    expect(told).toEqual([
      'DESKHAND_PROCESS_SET HOME LANG PATH TMPDIR',
      ...['cannot send open', 'cannot be read', 'at most 8 images', 'could not be read'].map((words) =>
        expect.stringContaining(words),
      ),
    ]);
  });

  test('a takeover freezes a script, which then cannot act even if it catches everything', async () => {
    const note = join(tempFolder(), 'pid');
    const running = run(
      python(
        'import os',
        'pyautogui.write("a")',
        'try:',
        `  print(os.getpid(), file=open("${note}", "w", buffering=1)); time.sleep(100)`,
        'except BaseException: pass',
        'while True:',
        '  try: pyautogui.write("b")',
        '  except BaseException: pass',
      ),
      python('pyautogui.write("c")'),
    );
    const pid = await vi.waitUntil(() => Number(readIfThere(note)), 30_000);
    await computer.control.take();
    expect(processStat(pid)?.state).toBe('T');
    await computer.control.handBack();
    expect((await running)[0]).toMatch(/a person stepped in.*1\. type "a".*gone/s);
    expect(probe.text()).toBe('ac');
    expect(isRunning(pid)).toBe(false);
  });
});

test('--confirm holds a click from Python, and a no ends the run', async () => {
  await using served = await startServe(['--confirm', '^7$']);
  const computer = await RemoteComputer.connect(served.url, tokens.driver);
  await act(computer, { type: 'open', command: ['galculator'] });
  const snapshot = () => computer.query('snapshot', {});
  const before = await snapshot();
  const { x, y } = await (await Desktop.on(computer)).getByRole('button', { name: '7' }).boundingBox();
  const click = `pyautogui.click(${x + 9}, ${y + 9})`;
  const script = python(click, 'try: pyautogui.click()', 'except BaseException: pyautogui.write("1")');
  const running = runScript(computer, 'openai', [script], code);
  const asked = () => vi.waitUntil(async () => (await served.driver.json('GET', '/v1/approvals')).approvals[0], 30_000);
  const first = await asked();
  expect(await snapshot()).toBe(before);
  await served.console.json('POST', `/v1/approvals/${first.id}`, { decision: 'approved' });
  await served.console.json('POST', `/v1/approvals/${(await asked()).id}`, { decision: 'denied' });
  expect((await running).result.status).toBe('blocked');
  expect(await snapshot()).toMatch(/textbox.*\b7\b/);
});

describe('over --url', () => {
  const secret = 'open-sesame-4711';
  let served: Served;
  let computer: RemoteComputer;

  beforeAll(async () => {
    served = await startServe(['--secret', 'PIN@any'], { env: { PIN: secret } });
    computer = await RemoteComputer.connect(served.url, tokens.driver);
  });
  afterAll(() => served?.stop());
  beforeEach(() => computer.query('reset', {}));

  async function command(moves: Move[], ...flags: string[]) {
    const model = await scriptedModel('openai', moves);
    const [cwd, env] = [tempFolder(), { DESKHAND_URL: served.url, DESKHAND_TOKEN: tokens.driver }];
    const args = ['run', 'Do it', '--route', 'code', '--unsandboxed', ...flags];
    return { child: deskhand(args, { cwd, env: { ...env, ...model.env } }), cwd, env };
  }

  test('a secret is typed by name, and a saved flow replays the script and asks about the command', {
    tags: ['wide'],
  }, async () => {
    const moves = [
      python('pyautogui.write("pin ${PIN}")', 'pyautogui.hotkey("ctrl", "s")'),
      bash('echo one > a.txt; cat b.txt >> a.txt; cat a.txt'),
      done,
    ];
    const flags = ['--shell', '--open', 'mousepad b.txt', '--save-flow', 'flow.yaml', '--out', 'out'];
    const { child, cwd, env } = await command(moves, ...flags);
    expect(await child).toMatchObject({ exitCode: 0 });
    const trace = readFileSync(join(cwd, 'out/trace.jsonl'), 'utf8');
    expect(trace).toContain('one\\npin ${PIN}');
    expect(trace).not.toContain(secret);
    await computer.query('reset', {});
    // As the manual says, the question gives way to a step.
    const saved = readFileSync(join(cwd, 'flow.yaml'), 'utf8');
    const reviewed = saved.replace(/ask: "Review: .* put a step here: (.*)"/, 'run: [bash, -c, "$1"]');
    expect(reviewed).not.toContain('ask:');
    writeFileSync(join(cwd, 'flow.yaml'), reviewed);
    expect(await deskhand(['test', 'flow.yaml'], { cwd, env })).toMatchObject({ exitCode: 0 });
    expect(await (await served.driver.send('GET', '/v1/files/a.txt')).text()).toBe(`one\npin ${secret}`);
  });

  test('a client that is killed leaves no process behind', async () => {
    const note = join(tempFolder(), 'pids');
    const moves = [
      bash(`setsid sleep 600 & echo $$ $! > ${note}`),
      python('import os', `print(os.getpid(), file=open("${note}", "a", buffering=1))`, 'time.sleep(100)'),
    ];
    const { child } = await command(moves, '--shell');
    const pids = () => (readIfThere(note) ?? '').trim().split(/\s+/).map(Number);
    await vi.waitUntil(() => pids().length === 3, 30_000);
    expect(pids().map(isRunning)).toEqual([true, true, true]);
    child.kill('SIGKILL');
    await vi.waitUntil(() => !pids().some(isRunning), 30_000);
  });
});
