import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseChord } from '../../protocol/keys.ts';

// Keysym values from X's keysymdef.h.
const spellings: [number, string[]][] = [
  [0xff0d, ['Return', 'Enter']],
  [0xff1b, ['Escape', 'Esc']],
  [0xff08, ['BackSpace']],
  [0xffff, ['Delete', 'Del']],
  [0xff51, ['Left', 'ArrowLeft', 'arrow_left']],
  [0xff56, ['Next', 'Page_Down', 'PageDown', 'pgdn', 'page down']],
  [0xffc2, ['F5']],
  [0xffe3, ['ctrl', 'Control', 'Control_L', 'ControlLeft']],
  [0xffeb, ['super', 'Meta', 'cmd', 'Win', 'Super_L']],
  [0xffe9, ['alt', 'Option']],
  [0x20, ['space', 'Spacebar']],
  [0x2b, ['plus', '+']],
  [0x2f, ['slash', '/']],
  [0x61, ['KeyA']],
  [0x37, ['Digit7', '7']],
  [0xff8d, ['KP_Enter', 'NumpadEnter']],
];

const inAnyCase = fc.constantFrom(...spellings).chain(([keysym, names]) =>
  fc.tuple(fc.constantFrom(...names), fc.nat()).map(([name, bits]) => ({
    keysym,
    name: name.replaceAll(/./g, (letter, at) => ((bits >> at) & 1 ? letter.toUpperCase() : letter.toLowerCase())),
  })),
);

test('chords of any spelling, in any letter case, give their keysyms', async () => {
  await fc.assert(
    fc.property(fc.uniqueArray(inAnyCase, { minLength: 1, maxLength: 4, selector: ({ keysym }) => keysym }), (keys) => {
      expect(parseChord(keys.map(({ name }) => name).join('+'))).toEqual(keys.map(({ keysym }) => keysym));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a space names its key', () => {
  expect([' ', 'ctrl+ '].map(parseChord)).toEqual([[0x20], [0xffe3, 0x20]]);
});

test('any text gives keysyms or a clear error', async () => {
  await fc.assert(
    fc.property(
      fc.string({ unit: fc.constantFrom('+', ' ', 'ctrl', 'a', '\0', '😀', '__proto__', '-', '_') }),
      (text) => {
        try {
          expect(parseChord(text).every((keysym) => Number.isInteger(keysym) && keysym >= 0x20)).toBe(true);
        } catch (error) {
          expect(error).toMatchObject({ code: 'unknown_key', message: expect.stringContaining('nothing was pressed') });
        }
      },
    ),
    { seed: 1 },
  );
});
