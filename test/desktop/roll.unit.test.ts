import { randomBytes } from 'node:crypto';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { Control } from '../../desktop/control.ts';
import type { Mirror } from '../../desktop/screen/mirror.ts';
import { type Darkroom, Roll } from '../../desktop/screen/roll.ts';
import { keptFrames } from '../../protocol/queries.ts';

function rollOf(width: number, height: number) {
  const control = new Control();
  const screen = { rgb: Buffer.alloc(width * height * 3), onLook: async () => {}, darkroom: (() => {}) as Darkroom };
  const frame = () => screen.onLook().then(() => ({ width, height, rgb: Buffer.from(screen.rgb) }));
  const roll = new Roll({ frame } as unknown as Mirror, control, () => screen.darkroom());
  return { roll, screen, control, keep: async () => (await roll.keep(false)) ?? 0 };
}

test('gives back each of the latest frames as it was', async () => {
  const { roll, screen, keep } = rollOf(8, 70);
  const kept: [number, Buffer][] = [];
  for (let count = 0; count <= keptFrames.count; count++) {
    screen.rgb[count * 8] = 255;
    kept.push([await keep(), Buffer.from(screen.rgb)]);
  }

  expect(await roll.develop(kept[0]?.[0] ?? 0)).toBeUndefined();
  for (const [id, rgb] of [...kept.slice(1, 3), ...kept.slice(-1)])
    expect(
      await sharp((await roll.develop(id))?.png)
        .raw()
        .toBuffer(),
    ).toEqual(rgb);
});

test('keeps fewer of frames that do not pack', async () => {
  const { roll, screen, keep } = rollOf(2048, 2048);
  const ids: number[] = [];
  for (let count = 0; count < 3; count++) {
    screen.rgb = randomBytes(screen.rgb.length);
    ids.push(await keep());
  }

  expect(await roll.develop(ids[0] ?? 0)).toBeUndefined();
});

test('keeps nothing of a takeover, however brief, and shows no frame that is older than a secret', async () => {
  const { roll, screen, control, keep } = rollOf(8, 8);
  const early = await keep();

  screen.onLook = () => control.take();
  expect(await roll.keep(false)).toBeUndefined();
  screen.onLook = () => control.handBack();
  expect(await roll.keep(false)).toBeUndefined();

  expect(await roll.develop(early)).toBeDefined();
  screen.darkroom = async () => ({ expose: async () => undefined });
  expect(await roll.develop(early)).toBeUndefined();
});
