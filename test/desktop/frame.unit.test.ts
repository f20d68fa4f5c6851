import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { contains } from '../../base/geometry.ts';
import { differences, packRgb } from '../../desktop/screen/frame.ts';

test('packing keeps every pixel, at any length and alignment', async () => {
  await fc.assert(
    fc.property(
      fc.array(fc.uint8Array({ minLength: 4, maxLength: 4 }), { maxLength: 30 }),
      fc.nat(3),
      (pixels, offset) => {
        const rgb = Buffer.alloc(pixels.length * 3);
        packRgb(Buffer.concat([Buffer.alloc(offset), ...pixels]).subarray(offset), rgb, pixels.length);
        expect([...rgb]).toEqual(pixels.flatMap(([blue, green, red]) => [red, green, blue]));
      },
    ),
    { seed: 1 },
  );
});

test('the boxes of a difference hold every changed pixel, and are tight', async () => {
  const change = fc.record({ x: fc.nat(69), y: fc.nat(39), channel: fc.nat(2) });
  await fc.assert(
    fc.property(fc.array(change), (changes) => {
      const after = Buffer.alloc(70 * 40 * 3);
      for (const { x, y, channel } of changes) after[(y * 70 + x) * 3 + channel] = 1;
      const boxes = differences(Buffer.alloc(after.length), after, 70);
      for (const pixel of changes) expect(boxes.filter((box) => contains(box, pixel))).toHaveLength(1);
      for (const box of boxes) {
        const inside = changes.filter((pixel) => contains(box, pixel));
        const span = (values: number[]) => Math.max(...values) - Math.min(...values) + 1;
        expect([span(inside.map(({ x }) => x)), span(inside.map(({ y }) => y))]).toEqual([box.width, box.height]);
      }
    }),
    { seed: 1 },
  );
});
