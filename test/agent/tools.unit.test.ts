import * as fc from 'fast-check';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { StuckWatch } from '../../agent/stuck.ts';
import { chooseLauncher } from '../../agent/tools/open.ts';
import { pageOf } from '../../agent/tools/tree.ts';
import { parseDesktopEntry } from '../../desktop/apps/launchers.ts';
import { renderNode } from '../../desktop/tree/render.ts';
import { Refs } from '../../library/refs.ts';
import { type Action, isInput } from '../../protocol/actions.ts';

const seeded = { seed: 8, numRuns: 100 };

describe('a stuck run', () => {
  const bar = { x: 0, y: 0, width: 60, height: 1 };
  /** The first row is a bar, and the second holds the page's number. */
  async function screen({ filled = 0, page = 0, moving = false }) {
    const pixels = Buffer.alloc(60 * 2 * 3)
      .fill(255, 0, filled * 3)
      .fill(page, 60 * 3);
    const png = await sharp(pixels, { raw: { width: 60, height: 2, channels: 3 } })
      .png()
      .toBuffer();
    return { picture: { png, width: 60, height: 2 }, unsteady: moving ? [bar] : [], activeWindow: 1, epoch: 0 };
  }
  /** The turns at which it warns and stops, of 40 that take ten seconds each. */
  async function verdicts(turn: (index: number) => [Action, Parameters<typeof screen>[0]]) {
    let index = 0;
    const watch = new StuckWatch(() => index * 10_000);
    const found: Record<string, number> = {};
    for (; index < 40 && !found.stuck; index++) {
      const [action, looks] = turn(index);
      const verdict = await watch.judge(
        [{ id: '', steps: [{ kind: 'action', action }] }],
        [],
        await screen(looks),
        isInput(action),
      );
      if (verdict !== 'fine') found[verdict] = index + 1;
    }
    return found;
  }
  const click = (x: number): Action => ({ type: 'click', x, y: 0 });
  const wait: Action = { type: 'wait', ms: 1000 };

  test.each([1, 2, 3, 4])('a cycle of %i wastes seven turns', async (length) => {
    const found = await verdicts((index) => [click((index % length) * 50), { page: index % length }]);
    expect(found).toEqual({ warn: length + 3, stuck: length + 7 });
  });
  test('a spinner does not hide it', async () => {
    expect(await verdicts((index) => [click(0), { filled: index, moving: true }])).toEqual({ warn: 4, stuck: 8 });
  });
  test('a progress bar may stall for a while, and spin for ever', async () => {
    expect(await verdicts((index) => [wait, { filled: Math.floor(index / 10) }])).toEqual({});
    expect(await verdicts(() => [wait, { moving: true }])).toEqual({});
  });
  test('a look between waits is part of the waiting', async () => {
    expect(
      await verdicts((index) => [index % 2 ? { type: 'screenshot' } : wait, { filled: Math.floor(index / 10) }]),
    ).toEqual({});
  });
  test('a script that sleeps is waiting, and a wait that keeps failing is not new each time', async () => {
    const repeat = async (
      name: string,
      input: unknown,
      seconds: number,
      text: (turn: number) => string,
      code?: string,
    ) => {
      let turn = 0;
      const watch = new StuckWatch(() => turn * seconds * 1000);
      const calls = [{ id: '', steps: [{ kind: 'tool' as const, name, input }] }];
      const found = [];
      for (; turn < 12; turn++)
        found.push(await watch.judge(calls, [{ status: 'failed', code, text: text(turn) }], await screen({}), false));
      return found;
    };
    expect(await repeat('exec_py', { code: 'time.sleep(3)' }, 3, () => 'OK')).toEqual(Array(12).fill('fine'));
    expect(
      await repeat(
        'wait_for_text',
        { text: 'a' },
        30,
        (turn) => `No.\n  Earlier in the wait: found ${turn}`,
        'timeout',
      ),
    ).toContain('stuck');
  });
  test('waiting on a dead screen ends', async () => {
    expect(await verdicts(() => [wait, {}])).toEqual({ warn: 15, stuck: 19 });
  });
  test('the same steps around each new record are progress', async () => {
    const entry = (index: number): Action =>
      index % 6 ? click((index % 6) * 50) : { type: 'type', text: `row ${index}` };
    expect(await verdicts((index) => [entry(index), { page: index % 6 > 2 ? 0 : index }])).not.toHaveProperty('stuck');
  });
});

test('pages join up to the whole text, and split no character', async () => {
  const texts = fc.array(fc.tuple(fc.constantFrom('a', '😀', 'word\n'), fc.nat(9000)), { maxLength: 6 });
  await fc.assert(
    fc.property(texts, (parts) => {
      const text = parts.map(([part, times]) => part.repeat(times)).join('');
      const pages: string[] = [];
      for (let from: number | undefined = 0; from !== undefined; ) {
        const { page, next } = pageOf(text, from);
        pages.push(page);
        from = next;
      }
      return pages.join('') === text && pages.every((page) => page.length <= 16_000 && page.isWellFormed());
    }),
    seeded,
  );
});

test('no name or value on the screen can pass for a reference', async () => {
  const words = fc
    .array(fc.constantFrom('a', '"', '\\', '\n', '\u2028', ' [ref=e2]', '- button "b"', ']'))
    .map((parts) => parts.join(''));
  const box = { x: 0, y: 0, width: 1, height: 1 };
  await fc.assert(
    fc.asyncProperty(words, words, async (name, value) => {
      const node = { ref: 'e1', role: 'button', name, value, focused: true, box, view: box, path: '', children: [] };
      const refs = new Refs();
      refs.note(renderNode(node));
      const named = (now: string) => ({
        look: async () => ({ matches: [{ ...node, name: now }] }),
      });
      await refs.assertCurrent('e1', named(name));
      await expect(refs.assertCurrent('e1', named(`${name}x`))).rejects.toThrow('is now');
      expect(refs.describe('e2')).toBe('e2');
    }),
    seeded,
  );
});

describe('launchers', () => {
  const entry = (...lines: string[]) =>
    parseDesktopEntry(['# note', '[Desktop Entry]', ...lines, '[Desktop Action new]', 'NoDisplay=true'].join('\r\n'));
  test('an entry gives its command without field codes', () => {
    expect(entry('Name[de]=Buch', 'Name=Ledger', 'Exec="/opt/my app/run" --zoom 90%% %U')).toMatchObject({
      name: 'Ledger',
      command: ['/opt/my app/run', '--zoom', '90%'],
      takesFile: true,
    });
    expect(entry('Name=Hidden', 'Exec=x', 'NoDisplay=true')).toBeUndefined();
  });
  test('a name picks one app, or lists those that fit', () => {
    const all = [
      entry('Name=Galculator', 'Exec=galculator'),
      entry('Name=LibreOffice Calc', 'Exec=lo --calc'),
      entry('Name=LibreOffice Writer', 'Exec=lo --writer'),
    ].flatMap((each) => each ?? []);
    expect(chooseLauncher(all, 'CALC').name).toBe('LibreOffice Calc');
    expect(() => chooseLauncher(all, 'libreoffice')).toThrow('Choose from: LibreOffice Calc, LibreOffice Writer.');
  });
});
