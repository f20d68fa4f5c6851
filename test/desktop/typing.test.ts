import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fc from 'fast-check';
import { afterAll, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { sleep } from '../../base/poll.ts';
import { LocalComputer } from '../../desktop/local.ts';
import { act, Probe } from '../support/probe.ts';

const cjk = (count: number, from = 0) =>
  String.fromCodePoint(...Array.from({ length: count }, (_, index) => 0x4e00 + from + index));

const samples = {
  'accented capitals': 'É é À Ñ ß ẞ Ÿ ÿ µ Ω ω Я я İ ı ǅ',
  'all of ASCII': String.fromCharCode(...Array.from({ length: 95 }, (_, index) => 32 + index)),
  'all of Latin-1': String.fromCharCode(...Array.from({ length: 96 }, (_, index) => 160 + index)),
  'what looks like options and commands': '--help -5 $(id) exec sleep 9 #1 "\\n" $1',
  'tabs and line breaks': 'a\tb\nc\n\nd',
  'many scripts': 'Ελληνικά Русский עברית العربية हिन्दी ไทย 한국어 ひらがな カタカナ ქართული 𠮷',
  'combining marks': 'e\u0301 a\u0308\u0323 Z\u0351\u036b ´e `a ^o ¨u',
  'emoji sequences': '👩‍👩‍👧‍👦 🇳🇱 👍🏽 ❤️ 1️⃣ 🏴󠁧󠁢󠁳󠁣󠁴󠁿',
  'more characters than spare keys': `${cjk(260)}${cjk(30)}`,
};

// Private-use and format characters aside, which toolkits filter as they please: any assigned character.
const character = fc
  .oneof(
    fc.integer({ min: 0x20, max: 0x7e }),
    fc.integer({ min: 0xa0, max: 0x33ff }),
    fc.integer({ min: 0x3400, max: 0x2ffff }),
  )
  .map((code) => String.fromCodePoint(code))
  .filter((text) => /[\p{L}\p{M}\p{N}\p{P}\p{S}\p{Zs}]/u.test(text));

/** How each app names Return, Escape, Backspace, Left, Page Down, F5, Ctrl+A and a comma. */
const apps = {
  gtk: ['Return', 'Escape', 'BackSpace', 'Left', 'Page_Down', 'F5', 'ctrl+a', 'comma'],
  qt: ['Return', 'Esc', 'Backspace', 'Left', 'PgDown', 'F5', 'ctrl+A', ','],
  xterm: ['\r', '\x1b', '\x7f', '\x1b[D', '\x1b[6~', '\x1b[15~', '\x01', ','],
  firefox: ['Enter', 'Escape', 'Backspace', 'ArrowLeft', 'PageDown', 'F5', 'ctrl+a', ','],
};

describe.each(Object.entries(apps))('%s', (app, keyNames) => {
  let computer: LocalComputer;
  let probe: Probe;
  const type = (text: string) => act(computer, { type: 'type', text });
  const press = (...chords: string[]) => act(computer, ...chords.map((keys) => ({ type: 'key', keys })));
  const clear = async () => {
    await (app === 'xterm' ? press('ctrl+u') : press('ctrl+a', 'Delete'));
    await vi.waitUntil(() => probe.text() === '', 30_000);
  };

  beforeAll(async () => {
    computer = await LocalComputer.launch();
    probe = await Probe.open(computer, `probe-${app}.py`);
  });
  afterAll(() => computer.close());
  beforeEach(clear);

  test.each(Object.entries(samples))('gets %s exactly', async (_name, text) => {
    await type(text);
    await expect.poll(() => probe.text()).toBe(text);
  });

  test('gets random text exactly', async () => {
    for (const text of await fc.sample(fc.string({ unit: character, minLength: 40, maxLength: 160, size: 'max' }), {
      seed: 3,
      numRuns: 4,
    })) {
      await clear();
      await type(text);
      await expect.poll(() => probe.text()).toBe(text);
    }
  });

  test('gets one Return for CRLF', async () => {
    await type('a\r\nb\rc');
    await expect.poll(() => probe.text()).toBe('a\nb\nc');
  });

  test('gets the text as written under Caps Lock and a held Shift, which both stay on', async () => {
    await act(
      computer,
      { type: 'key', keys: 'CapsLock' },
      { type: 'type', text: 'Hello é' },
      { type: 'key', keys: 'a' },
    );
    await act(
      computer,
      { type: 'key', keys: 'CapsLock' },
      { type: 'key_down', keys: 'shift' },
      { type: 'type', text: 'b1' },
    );
    await act(computer, { type: 'key', keys: 'c' }, { type: 'key_up', keys: 'shift' });
    await expect.poll(() => probe.text()).toBe('Hello éAb1C');
  });

  test('gets text that was typed while it was paused', async () => {
    const text = `é${cjk(230, 1000)}`;
    process.kill(probe.pid, 'SIGSTOP');
    // The pause is the fault under test: typing must still be unfinished when it ends, as the keys run out.
    const begun = once(computer.gate, 'action.started').then(() => sleep(500));
    await Promise.all([type(text), begun.then(() => process.kill(probe.pid, 'SIGCONT'))]);
    await expect.poll(() => probe.text()).toBe(text);
  });

  test('gets text while a core is busy', async () => {
    const hog = spawn(process.execPath, ['-e', 'for (;;);']);
    try {
      await type(cjk(220, 2000));
      await expect.poll(() => probe.text()).toBe(cjk(220, 2000));
    } finally {
      hog.kill('SIGKILL');
    }
  });

  test("gets keys in any vendor's spelling", async () => {
    await type('x');
    await expect.poll(() => probe.text()).toBe('x');
    probe.forget();
    await press('ENTER', 'ESC', 'Backspace', 'ArrowLeft', 'PageDown', 'f5', 'CTRL+A', ',');
    const pressed = () => probe.keys().filter((key) => !/Control/.test(key));
    await expect.poll(() => pressed().join('')).toBe(keyNames.join(''));
  });

  // A terminal has no bytes for these.
  test.skipIf(app === 'xterm')('gets chords with Super and with a plus', async () => {
    probe.forget();
    await press('cmd+b', 'ctrl++');
    await expect.poll(() => probe.keys().join(' ')).toMatch(/super\+b .*ctrl\+shift\+(plus|\+)$/i);
  });

  test('gets two single clicks, one notch and a drop', async () => {
    const [from, to] = app === 'gtk' ? [690, 1230].map((x) => ({ x, y: 50 })) : [540, 740].map((x) => ({ x, y: 400 }));
    const at = { x: 740, y: 400 };
    await act(computer, { type: 'click', ...at }, { type: 'click', ...at }, { type: 'scroll', ...at, dx: 0, dy: 1 });
    await expect
      .poll(() => probe.events('press', 'scroll'))
      .toMatchObject([{ count: 1 }, { count: 1 }, { way: 'down' }]);
    await act(computer, { type: 'drag', path: [from, to] });
    await expect.poll(() => probe.events('drop')).toHaveLength(1);
  });
});
