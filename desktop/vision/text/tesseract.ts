// The OCR engine. It stays loaded for single lines, and runs as a program for a picture, which may have to be cut short.
import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { execa } from 'execa';
import koffi from 'koffi';
import { DeskhandError } from '../../../base/errors.ts';
import type { Rect, Size } from '../../../base/geometry.ts';
import { Queue } from '../../../base/poll.ts';
import { loadSharp } from '../../../base/sharp.ts';
import type { Frame } from '../../screen/frame.ts';
import { easternLetters, isWestern, latin, type Model, modelOf } from './scripts.ts';

/** `confidence` is from 0 to 100. Words of one line have the same `line`. */
export type Guess = { text: string; box: Rect; confidence: number; line: string };

/** A byte for each pixel, dark on light. */
export type Grey = Size & { pixels: Uint8Array };

/** Tesseract's own numbers: it finds the line's height and baseline by itself, or takes the picture as it is. */
export const layouts = { line: 7, raw: 13 } as const;

const lstmOnly = 1;
/** Word lists would make a code or a name look like a word, and take ten times the memory. */
const noWordLists = ['system', 'freq', 'punc', 'number', 'unambig', 'bigram'].map((list) => `load_${list}_dawg`);
const pictureScale = 2;

const missing = (what: string, name: string): DeskhandError =>
  new DeskhandError(
    'missing_program',
    `Reading ${what} without a tree needs the package ${name}: install it, or add it to APPS when you build the image.`,
  );

function parseTsv(tsv: string): Guess[] {
  return tsv.split('\n').flatMap((row) => {
    const fields = row.split('\t');
    const [x = 0, y = 0, width = 0, height = 0, confidence = 0] = fields.slice(6, 11).map(Number);
    const text = fields[0] === '5' && fields[11]?.trim();
    return text ? [{ text, confidence, box: { x, y, width, height }, line: fields.slice(1, 5).join() }] : [];
  });
}

function bind() {
  // Its threads wait for each other by spinning, which makes it five times as slow. This is read once, as it loads.
  process.env.OMP_THREAD_LIMIT = '1';
  const library = koffi.load('libtesseract.so.5');
  delete process.env.OMP_THREAD_LIMIT;
  const call = (signature: string) => library.func(signature.replace('$', 'TessBaseAPI'));
  const owned = koffi.disposable('str', library.func('void TessDeleteText(void *)'));
  return {
    create: call('void *$Create()') as () => bigint,
    init: call('int $Init4(void *, str, str, int, void *, int, str *, str *, size_t, int)'),
    set: call('int $SetVariable(void *, str, str)'),
    setLayout: call('void $SetPageSegMode(void *, int)'),
    setImage: call('void $SetImage(void *, uint8_t *, int, int, int, int)'),
    tsv: library.func('TessBaseAPIGetTsvText', owned, ['void *', 'int']),
  };
}

/** Runs a call on another thread. */
const aside = <Result>(call: ReturnType<typeof bind>['tsv'], ...args: unknown[]): Promise<Result> =>
  new Promise((resolve, reject) => {
    call.async(...args, (error: Error | null, result: Result) => (error ? reject(error) : resolve(result)));
  });

export class Tesseract {
  /** Why the language cannot be read, if its model is not installed. */
  readonly lack: DeskhandError | undefined;
  readonly #model: Model;
  readonly #folder: string;
  readonly #settings: Record<string, string>;
  readonly #api = bind();
  readonly #workers: { queue: Queue; handle?: Promise<bigint> }[];

  static async open(language: string): Promise<Tesseract> {
    const { stdout } = await execa('tesseract', ['--list-langs'], { reject: false, cwd: '/' });
    const [, folder] = /"(.+)"/.exec(stdout) ?? [];
    if (!folder) throw missing('text', 'tesseract-ocr, in version 5');
    return new Tesseract(folder, language);
  }

  private constructor(folder: string, language: string) {
    const has = ({ name }: Model): boolean => existsSync(`${folder}/${name}.traineddata`);
    const wanted = modelOf(language);
    this.lack =
      has(wanted) || wanted === latin
        ? undefined
        : missing(`${wanted.name} script`, `tesseract-ocr-script-${wanted.suffix}`);
    // English comes with Tesseract itself.
    this.#model = [wanted, latin].find(has) ?? { ...latin, name: 'eng' };
    this.#folder = folder;
    this.#settings = isWestern(language) ? { tessedit_char_blacklist: `${easternLetters.join('')}əƏʼʻ⁄ỌẸṢẹọṣ` } : {};
    this.#workers = Array.from({ length: Math.min(availableParallelism(), 2) }, () => ({ queue: new Queue() }));
  }

  async #start(): Promise<bigint> {
    const api = this.#api;
    const handle = api.create();
    const off = noWordLists.map(() => '0');
    const failed = await aside(
      api.init,
      handle,
      this.#folder,
      this.#model.name,
      lstmOnly,
      null,
      0,
      noWordLists,
      off,
      off.length,
      0,
    );
    if (failed) throw missing('text', `tesseract-ocr-script-${this.#model.suffix}`);
    const settings = { ...this.#settings, tessedit_do_invert: '0', user_defined_dpi: '200', debug_file: '/dev/null' };
    for (const [name, value] of Object.entries(settings)) api.set(handle, name, value);
    return handle;
  }

  readLine({ pixels, width, height }: Grey, layout: keyof typeof layouts): Promise<Guess[]> {
    const worker = this.#workers.reduce((best, each) => (each.queue.length < best.queue.length ? each : best));
    return worker.queue.add(async () => {
      const handle = await (worker.handle ??= this.#start());
      this.#api.setLayout(handle, layouts[layout]);
      this.#api.setImage(handle, pixels, width, height, 1, width);
      return parseTsv((await aside<string | null>(this.#api.tsv, handle, 0)) ?? '');
    });
  }

  /** Reads text that lies on a photograph or a pattern. Gives nothing if that takes too long. */
  async readPicture({ rgb, width, height }: Frame, timeout: number): Promise<Guess[] | undefined> {
    const sharp = await loadSharp();
    const scale = width * height > 2e6 ? 1 : pictureScale;
    const input = await sharp(rgb, { raw: { width, height, channels: 3 } })
      .greyscale()
      .resize(width * scale)
      .png({ compressionLevel: 0 })
      .toBuffer();
    const settings = Object.entries(this.#settings).map(([name, value]) => `${name}=${value}`);
    const options = [...settings, ...noWordLists.map((list) => `${list}=0`)].flatMap((each) => ['-c', each]);
    const args = [
      'stdin',
      'stdout',
      '-l',
      this.#model.name,
      '--psm',
      '11',
      '--dpi',
      String(96 * scale),
      ...options,
      'tsv',
    ];
    const env = { PATH: process.env.PATH, OMP_THREAD_LIMIT: '1' };
    const { stdout, failed } = await execa('tesseract', args, {
      input,
      env,
      extendEnv: false,
      cwd: '/',
      timeout,
      reject: false,
    });
    const shrunk = (length: number): number => Math.max(Math.round(length / scale), 1);
    return failed
      ? undefined
      : parseTsv(stdout).map(({ box, ...guess }) => ({
          ...guess,
          box: { x: shrunk(box.x), y: shrunk(box.y), width: shrunk(box.width), height: shrunk(box.height) },
        }));
  }
}
