import * as fc from 'fast-check';
import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { findModel, providers } from '../../agent/models.ts';
import { Space } from '../../agent/space.ts';
import { area, contains, type Point, type Size, wholeOf } from '../../base/geometry.ts';
import { vendors } from '../providers/index.ts';

fc.configureGlobal({ seed: 20_260_801, numRuns: 500 });

const screens = fc.oneof(
  fc.record({ width: fc.integer({ min: 800, max: 3840 }), height: fc.integer({ min: 600, max: 2160 }) }),
  fc.record({ width: fc.constantFrom(800, 1366, 1920, 2560, 3840), height: fc.constantFrom(600, 768, 1440, 2160) }),
);
/** A place in any rectangle, often on its edge. */
const fraction = fc.oneof(
  fc.constantFrom(0, 1),
  fc.nat(10_000).map((part) => part / 10_000),
);
const places = fc.record({ x: fraction, y: fraction });

function pixelAt(place: Point, { width, height }: Size): Point {
  return { x: Math.round(place.x * (width - 1)), y: Math.round(place.y * (height - 1)) };
}

function patches({ width, height }: Size, side: number): number {
  return Math.ceil(width / side) * Math.ceil(height / side);
}

// Written out from the vendors' limits, so that a slip in the table of models shows here.
const isTakenUnchanged = {
  anthropic: (size: Size) => Math.max(size.width, size.height) <= 2000 && patches(size, 28) <= 4784,
  openai: (size: Size) => Math.max(size.width, size.height) <= 2048 && patches(size, 32) <= 2500,
  gemini: (size: Size) => Math.max(size.width, size.height) <= 1920,
};

describe.each(vendors)('%s', (vendor) => {
  const model = findModel(providers[vendor].defaultModel);
  const spaces = screens.map((screen) => {
    const space = new Space(screen, model);
    return { screen, space, extent: vendor === 'gemini' ? { width: 1000, height: 1000 } : space.pictureSize };
  });

  it("gets pictures within its limits, of the screen's shape, and never enlarged", async () => {
    await fc.assert(
      fc.property(spaces, ({ screen, space: { pictureSize } }) => {
        expect(isTakenUnchanged[vendor](pictureSize)).toBe(true);
        expect(contains(wholeOf(screen), wholeOf(pictureSize))).toBe(true);
        const skew = Math.abs(pictureSize.width * screen.height - pictureSize.height * screen.width);
        expect(skew / Math.max(screen.width, screen.height)).toBeLessThanOrEqual(0.5);
        if (screen.width <= 1920 && screen.height <= 1080) expect(pictureSize).toEqual(screen);
        expect(area(pictureSize)).toBeGreaterThanOrEqual(Math.min(area(screen), 500_000));
      }),
    );
  });

  it('hits the part of the screen that it pointed at, and is told the same point back', async () => {
    await fc.assert(
      fc.property(spaces, places, ({ screen, space, extent }, place) => {
        const aimed = pixelAt(place, extent);
        const hit = space.pointToScreen(aimed);
        expect(contains(wholeOf(screen), hit)).toBe(true);
        const reported = space.pointToModel(hit);
        for (const [axis, side] of [
          ['x', 'width'],
          ['y', 'height'],
        ] as const) {
          const scale = screen[side] / extent[side];
          expect(hit[axis] + 1).toBeGreaterThan(aimed[axis] * scale - 1e-9);
          expect(hit[axis]).toBeLessThan((aimed[axis] + 1) * scale);
          // A grid that is finer than the screen has two values for some pixels.
          if (scale >= 1) expect(reported[axis]).toBe(aimed[axis]);
        }
        expect(space.pointToScreen(reported)).toEqual(hit);
      }),
    );
  });

  it('can aim at any cursor report, and lands within one of its units', async () => {
    await fc.assert(
      fc.property(spaces, places, ({ screen, space, extent }, place) => {
        const cursor = pixelAt(place, screen);
        const reported = space.pointToModel(cursor);
        expect(contains(wholeOf(extent), reported)).toBe(true);
        const hit = space.pointToScreen(reported);
        expect(Math.abs(hit.x - cursor.x)).toBeLessThan(Math.ceil(screen.width / extent.width));
        expect(Math.abs(hit.y - cursor.y)).toBeLessThan(Math.ceil(screen.height / extent.height));
      }),
    );
  });

  it('is refused a point outside its range', async () => {
    await fc.assert(
      fc.property(spaces, fc.integer({ min: 1, max: 5000 }), ({ space, extent }, by) => {
        const outside = [{ x: -by }, { y: -by }, { x: extent.width + by }, { y: extent.height + by }];
        for (const part of outside)
          expect(() => space.pointToScreen({ x: 0, y: 0, ...part })).toThrow('off the screen');
      }),
    );
  });

  it('zooms in on a part of the screen that holds both corners of its region', async () => {
    await fc.assert(
      fc.property(spaces, places, places, ({ screen, space, extent }, one, other) => {
        const [a, b] = [pixelAt(one, extent), pixelAt(other, extent)];
        const size = { width: Math.abs(a.x - b.x) + 1, height: Math.abs(a.y - b.y) + 1 };
        const region = space.regionToScreen({ x: Math.min(a.x, b.x), y: Math.min(a.y, b.y), ...size });
        expect(contains(wholeOf(screen), region)).toBe(true);
        expect([a, b].every((corner) => contains(region, space.pointToScreen(corner)))).toBe(true);
        expect(region.width).toBeLessThan((size.width * screen.width) / extent.width + 2);
        expect(region.height).toBeLessThan((size.height * screen.height) / extent.height + 2);
      }),
    );
  });
});

const claude = findModel(providers.anthropic.defaultModel);
const uhd = { width: 3840, height: 2160 };

it("follows Google's rule for the grid, and takes 1000 as the last pixel", () => {
  const space = new Space({ width: 1440, height: 900 }, findModel(providers.gemini.defaultModel));
  const hits = [0, 500, 999, 1000].map((value) => space.pointToScreen({ x: value, y: value }));
  expect(hits.map(({ x, y }) => `${x},${y}`)).toEqual(['0,0', '720,450', '1438,899', '1439,899']);
});

it('scales every point of an action, and nothing else', () => {
  const space = new Space(uhd, claude);
  const [point, scaled] = [
    { x: 1000, y: 500 },
    { x: 1920, y: 960 },
  ];
  expect(space.actionToScreen({ type: 'scroll', ...point, dy: 3 })).toEqual({ type: 'scroll', ...scaled, dy: 3 });
  expect(space.actionToScreen({ type: 'drag', path: [point, point] })).toMatchObject({ path: [scaled, scaled] });
  expect(space.actionToScreen({ type: 'click' })).toEqual({ type: 'click' });
  expect(() => space.pointToScreen({ x: 2000, y: 0 })).toThrow('x runs from 0 to 1999');
  expect(() => space.regionToScreen({ x: 1990, y: 0, width: 11, height: 10 })).toThrow('not an area within');
});

it('fits a picture of any part of the screen to the usual size', async () => {
  const property = fc.asyncProperty(screens, places, async (screen, place) => {
    const space = new Space(screen, claude);
    const { x, y } = pixelAt(place, screen);
    const size = { width: x + 1, height: y + 1 };
    const png = await sharp({ create: { ...size, channels: 3, background: 'red' } })
      .png()
      .toBuffer();
    const sent = await space.pictureToModel({ ...size, png });
    expect(await sharp(sent.png).metadata()).toMatchObject({ width: sent.width, height: sent.height });
    expect(contains(wholeOf(space.pictureSize), wholeOf(sent))).toBe(true);
    expect(sent.width === space.pictureSize.width || sent.height === space.pictureSize.height).toBe(true);
  });
  await fc.assert(property, { numRuns: 15 });
});

it('keeps in a zoom the one-pixel stripes that a full screenshot blurs', async () => {
  const space = new Space(uhd, claude);
  const contrast = async ({ width, height }: Size): Promise<number> => {
    const stripes = Buffer.alloc(width * height, Buffer.from([0, 255]));
    const png = await sharp(stripes, { raw: { width, height, channels: 1 } })
      .png()
      .toBuffer();
    const sent = await space.pictureToModel({ width, height, png });
    return (await sharp(sent.png).stats()).channels[0]?.stdev ?? Number.NaN;
  };
  const region = space.regionToScreen({ x: 0, y: 0, width: 100, height: 50 });
  expect(region).toEqual({ x: 0, y: 0, width: 192, height: 96 });
  expect(await contrast(region)).toBeGreaterThan(80);
  expect(await contrast(uhd)).toBeLessThan(20);
});
