// Reads text from pixels, for apps that have no tree.
import { createHash } from 'node:crypto';
import { execa } from 'execa';
import { DeskhandError } from '../../base/errors.ts';
import { type Rect, union } from '../../base/geometry.ts';
import { isInstalled } from '../../base/installed.ts';
import { loadSharp } from '../../base/sharp.ts';
import { crop, type Frame } from '../screen/frame.ts';

export type Word = { text: string; box: Rect };
/** Words with no more than a space between them, such as one button's. */
export type Phrase = Word & { words: Word[] };

// Cropping and doubling the size find about twice as many words, and one thread is five times as fast.
const scale = 2;
const margin = 10;
const keptReadings = 32;
const readings = new Map<string, Promise<Phrase[]>>();

export function phraseOf(words: Word[]): Phrase {
  return { words, text: words.map(({ text }) => text).join(' '), box: words.map(({ box }) => box).reduce(union) };
}

function parseTsv(tsv: string): Phrase[] {
  const runs: { line: string; words: Word[] }[] = [];
  for (const fields of tsv.split('\n').map((line) => line.split('\t'))) {
    const text = fields[11]?.trim();
    // The edges of buttons and fields are read as bars.
    if (fields[0] !== '5' || !text || /^[|[\]_—]+$/.test(text)) continue;
    const [x = 0, y = 0, width = 0, height = 0] = fields.slice(6, 10).map((field) => Math.round(Number(field) / scale));
    const word = {
      text,
      box: { x: x - margin, y: y - margin, width: Math.max(width, 1), height: Math.max(height, 1) },
    };
    const line = fields.slice(1, 5).join();
    const run = runs.at(-1);
    const last = run?.words.at(-1);
    const letterWidth = last ? (last.box.width + width) / (last.text.length + text.length) : 0;
    if (run?.line === line && last && word.box.x - (last.box.x + last.box.width) <= 1.8 * letterWidth)
      run.words.push(word);
    else runs.push({ line, words: [word] });
  }
  return runs.map(({ words }) => phraseOf(words));
}

async function recognise({ rgb, width, height }: Frame): Promise<Phrase[]> {
  if (!isInstalled('tesseract')) {
    throw new DeskhandError(
      'missing_program',
      'Reading text without a tree needs tesseract: run "sudo apt-get install tesseract-ocr".',
    );
  }
  const sharp = await loadSharp();
  const edge = margin * scale;
  const input = await sharp(rgb, { raw: { width, height, channels: 3 } })
    .greyscale()
    .resize(width * scale)
    .extend({ top: edge, bottom: edge, left: edge, right: edge, extendWith: 'copy' })
    .png({ compressionLevel: 1 })
    .toBuffer();
  const env = { PATH: process.env.PATH, OMP_THREAD_LIMIT: '1' };
  const args = ['stdin', 'stdout', '--psm', '11', '--dpi', String(96 * scale), 'tsv'];
  return parseTsv(
    (await execa('tesseract', args, { input, env, extendEnv: false, cwd: '/', timeout: 120_000 })).stdout,
  );
}

/** The same pixels are read only once, so waiting on a still screen costs nothing. */
export async function readPhrases(frame: Frame, region: Rect): Promise<Phrase[]> {
  const part = crop(frame, region);
  const key = `${part.width} ${createHash('sha1').update(part.rgb).digest('hex')}`;
  const reading = readings.get(key) ?? recognise(part);
  readings.delete(key);
  const phrases = await reading;
  readings.set(key, reading);
  if (readings.size > keptReadings) readings.delete(readings.keys().next().value ?? '');
  const onScreen = ({ text, box }: Word): Word => ({ text, box: { ...box, x: box.x + region.x, y: box.y + region.y } });
  return phrases.map(({ words }) => phraseOf(words.map(onScreen)));
}
