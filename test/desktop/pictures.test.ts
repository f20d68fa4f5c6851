// Matching a picture, on screens that are drawn here.
import * as fc from 'fast-check';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { centreOf, type Point, type Rect, wholeOf } from '../../base/geometry.ts';
import { crop, type Frame, toPicture } from '../../desktop/screen/frame.ts';
import { decodeImage, findImage } from '../../desktop/vision/picture/find.ts';

type Style = { ground?: string; ink?: string; border?: string; font?: string; points?: number; round?: number };

const size = { width: 200, height: 36 };
const [first, second] = [
  { x: 21, y: 13, ...size },
  { x: 40, y: 70, ...size },
];
const onFirst = { x: 120, y: 30 };
const fonts = ['DejaVu Sans', 'DejaVu Sans Mono', 'DejaVu Serif', 'Liberation Sans', 'Liberation Serif'];

function button(text: string, style: Style = {}): string {
  const { ground = '#e0e0e0', ink = '#000', border = '#707070', font = fonts[0], points = 10, round = 0 } = style;
  return `<rect x=".5" y=".5" width="199" height="35" rx="${round}" fill="${ground}" stroke="${border}"/>
    <text x="24" y="25" font-family="${font}" font-size="${(points * 4) / 3}" fill="${ink}">${text}</text>`;
}
const lamp = (colour: string): string => `<circle cx="12" cy="18" r="7" fill="${colour}"/>`;

function draw(body: string, { width, height } = size, scale = 1) {
  const svg = `<svg width="${width * scale}" height="${height * scale}" viewBox="0 0 ${width} ${height}">${body}</svg>`;
  return decodeImage('drawing', Buffer.from(svg));
}

function screenOf(one: string, other = '', ground = '<rect width="300" height="130" fill="#f4f4f4"/>') {
  const at = ({ x, y }: Rect, body: string): string => `<g transform="translate(${x} ${y})">${body}</g>`;
  return draw(ground + at(first, one) + at(second, other), { width: 300, height: 130 });
}

const cut = async (body: string): Promise<Frame> => crop(await screenOf(body), first);

async function enlarge(frame: Frame, kernel: keyof sharp.KernelEnum): Promise<Frame> {
  const large = sharp((await toPicture(frame)).png).resize(frame.width * 2, frame.height * 2, { kernel });
  return decodeImage('large', await large.png().toBuffer());
}

const boxes = (screen: Frame, picture: Frame, pointer?: Point): Rect[] =>
  findImage(screen, picture, wholeOf(screen), pointer).places.map(({ box }) => box);
const why = (screen: Frame, picture: Frame, pointer?: Point): string | undefined =>
  findImage(screen, picture, wholeOf(screen), pointer).misses()[0]?.why();

test('a part of a noisy picture is found where it was cut', async () => {
  const side = fc.integer({ min: 6, max: 12 });
  let seed = 1;
  const rgb = Buffer.from(Array.from({ length: 32 * 32 * 3 }, () => (seed = (seed * 48_271) % 2_147_483_647) >> 8));
  const screen = { width: 32, height: 32, rgb };
  await fc.assert(
    fc.property(fc.record({ x: fc.nat(20), y: fc.nat(20), width: side, height: side }), (box) => {
      expect(boxes(screen, crop(screen, box))).toEqual([box]);
    }),
    { seed: 1 },
  );
});

test('one changed character is no match, in any way of matching', { tags: ['wide'] }, async () => {
  const swaps = ['3 8', '6 8', '5 6', '0 8', '0 O', '1 l', 'c e', 'i l', 'E F', '. ,', '. _', '- _', ': .'];
  const ways = ['plain', 'faint', 'tinted', 'lit', 'transparent', 'nearest', 'linear', 'cubic'] as const;
  const changes: Record<string, Style> = {
    tinted: { ground: '#f8f8f8' },
    lit: { ground: '#0d6efd', ink: '#fff' },
    transparent: { ground: 'none', border: 'none' },
  };
  const cases = fc.record({
    pair: fc.constantFrom(...swaps).chain((swap) => fc.shuffledSubarray(swap.split(' '), { minLength: 2 })),
    font: fc.constantFrom(...fonts),
    points: fc.integer({ min: 8, max: 16 }),
    way: fc.constantFrom(...ways),
  });
  await fc.assert(
    fc.asyncProperty(cases, async ({ pair, way, ...font }) => {
      const [wanted = '', other = ''] = pair.map((character) => `Batch 1${character.replace('_', '')}`);
      const style = { ...font, ink: way === 'faint' ? '#909090' : '#000' };
      const shown = { ...style, ...changes[way] };
      // Loading fonts is most of the time, so all three are drawn at once.
      const bodies = [
        button(wanted, way === 'transparent' ? shown : style),
        button(other, shown),
        button(wanted, shown),
      ];
      const rows = bodies.map((body, row) => `<g transform="translate(0 ${row * size.height})">${body}</g>`);
      const sheet = Buffer.from(`<svg width="200" height="108">${rows.join('')}</svg>`);
      const png = await sharp(sheet).png().toBuffer();
      const row = (index: number) => sharp(png).extract({ left: 0, top: index * size.height, ...size });
      const screen = async (index: number): Promise<Frame> => {
        const margins = { left: first.x, top: first.y, right: 20, bottom: 20, background: '#f4f4f4' };
        return decodeImage('screen', await row(index).flatten(margins).extend(margins).toBuffer());
      };
      let picture: Frame = await decodeImage('picture', await row(0).toBuffer());
      if (way === 'nearest' || way === 'linear' || way === 'cubic') picture = await enlarge(picture, way);
      expect(boxes(await screen(1), picture, onFirst)).toEqual([]);
      expect(boxes(await screen(2), picture, onFirst)).toEqual([first]);
    }),
    { seed: 1, numRuns: 32 },
  );
});

describe('under the pointer', () => {
  const outlined = { ground: '#fff', ink: '#0d6efd', border: '#0d6efd' };
  const filled = { ground: '#0d6efd', ink: '#fff', border: '#0d6efd' };

  test.each<[string, Style, Style]>([
    ['a darker ground', {}, { ground: '#b0b0b0' }],
    ['a blue ground and border', {}, { ground: '#a8d0f8', border: '#0078d7' }],
    ['an outline that is filled', outlined, filled],
    ['a round one that is emptied', { ...filled, round: 6 }, { ...outlined, round: 6 }],
    ['a pill', { ...outlined, round: 18 }, { ...filled, round: 18 }],
    ['a flat one that gets a face', { ground: 'none', border: 'none' }, { ground: '#c0c0c0', round: 4 }],
  ])('%s is found there, and nowhere else', async (_name, plain, lit) => {
    const [picture, screen] = [await cut(button('Next', plain)), await screenOf(button('Next', lit))];
    expect(boxes(screen, picture, onFirst)).toEqual([first]);
    expect(boxes(screen, await enlarge(picture, 'nearest'), onFirst)).toEqual([first]);
    expect(boxes(screen, picture, { x: 280, y: 120 })).toEqual([]);
  });

  const lit = { ground: '#b8b8b8' };
  const box = '<rect x="5.5" y="11.5" width="13" height="13" fill="#fff" stroke="#000"/>';
  const tick = '<path d="M8 18l3 3l5 -7" fill="none" stroke="#000"/>';
  test.each([
    ['a lamp', lamp('#d00'), lamp('#0a0')],
    ['a lamp that is off', lamp('#888'), lamp('#06f')],
    ['a lamp on a lit button', button('Pump') + lamp('#d00'), button('Pump', lit) + lamp('#0a0')],
    ['a grey lamp on a lit button', button('Pump') + lamp('#888'), button('Pump', lit) + lamp('#0a0')],
    ['a red face', button('Pump', { ground: '#d00', ink: '#fff' }), button('Pump', { ground: '#0a0', ink: '#fff' })],
    ['a pale face', button('Pump', { ground: '#f8d7da' }), button('Pump', { ground: '#d1e7dd' })],
    ['a grey face', button('Pump'), button('Pump', { ground: '#3d3' })],
    ['a tick', button('Urgent') + box, button('Urgent', lit) + box + tick],
    ['being disabled', button('Save'), button('Save', { ground: '#f0f0f0', ink: '#929595' })],
    ['being faded', button('Save', filled), `<g opacity=".65">${button('Save', filled)}</g>`],
  ])('%s keeps its meaning', async (_name, one, other) => {
    expect(boxes(await screenOf(other), await cut(one), onFirst)).toEqual([]);
    expect(boxes(await screenOf(one), await cut(other), onFirst)).toEqual([]);
  });

  test('a lit button and its twin are both found', async () => {
    const screen = await screenOf(button('Next', filled), button('Next', outlined));
    const picture = await cut(button('Next', outlined));
    expect(boxes(screen, picture, onFirst)).toEqual([second, first]);
    expect(boxes(screen, await enlarge(picture, 'cubic'), onFirst)).toEqual([second, first]);
  });
});

describe('a transparent ground', () => {
  const arrow = '<path d="M8 4L30 18L8 32z" fill="#06c"/>';
  const stripes = Array.from(
    { length: 60 },
    (_, at) => `<rect x="${at * 5}" width="5" height="130" fill="${['#fc0', '#fff', '#f66'][at % 3]}"/>`,
  );

  test.each([undefined, '<rect width="300" height="130" fill="#111"/>', stripes.join('')])(
    'matches any ground (%#)',
    async (ground) => {
      expect(boxes(await screenOf(arrow, arrow, ground), await draw(arrow))).toEqual([first, second]);
    },
  );

  test('does not find a shape within a larger one of its colour', async () => {
    const screen = await screenOf(
      '<rect x="8" y="4" width="24" height="28" fill="#06c"/>',
      button('', { ground: '#06c' }),
    );
    expect(boxes(screen, await draw(arrow))).toEqual([]);
  });

  test('a part that was wiped out of a picture may show anything', async () => {
    const picture = await cut(button('Batch 13'));
    const alpha = Buffer.from(Array.from({ length: 200 * 36 }, (_, at) => (at % 200 > 64 && at % 200 < 99 ? 0 : 255)));
    expect(boxes(await screenOf(button('Batch 78')), { ...picture, alpha } as Frame)).toEqual([first]);
  });
});

describe('twice the scale', () => {
  test.each(['nearest', 'linear', 'cubic', 'lanczos3'] as const)('a cut from a %s enlargement', async (kernel) => {
    const screen = await screenOf(button('Save'), button('Save'));
    const picture = crop(await enlarge(screen, kernel), { x: 41, y: 25, width: 403, height: 75 });
    expect(boxes(screen, picture).map(centreOf)).toEqual([first, second].map(centreOf));
  });

  test('an icon that is drawn anew is found', async () => {
    const icon = `${button('')}<path d="M8 4L30 18L8 32z" fill="#06c"/>`;
    expect(boxes(await screenOf(icon), await draw(icon, size, 2))).toEqual([first]);
  });

  test('a miss names the scale', async () => {
    const picture = await draw(button('Delete batch 13', { points: 10.2 }), size, 2);
    const screen = await screenOf(button('Delete batch 13'));
    expect(boxes(screen, picture)).toEqual([]);
    expect(why(screen, picture)).toContain('the scale seems to be the cause');
  });
});

test('a miss says where the nearest place is, and why it lost', async () => {
  const picture = await cut(button('Delete batch 13'));
  expect(why(await screenOf(button('Cancel'), button('Delete batch 18')), picture)).toMatch(
    /^the place at \(40, 70\), which differs in \dx\d+ pixels at \(1[56]\d, [89]\d\)$/,
  );
  expect(why(await screenOf(button('Delete batch 13', { ground: '#f88' })), picture)).toBe(
    'the place at (21, 13), which has the same shapes in other colours',
  );
  expect(why(await screenOf(''), picture)).toBeUndefined();
});

test.each(['', '<rect width="200" height="36" fill="#ccc"/>'])('a blank picture is refused (%#)', async (body) => {
  const [screen, picture] = [await screenOf(''), await draw(body)];
  expect(() => boxes(screen, picture)).toThrow('one colour');
});
