// One case before a judge: the functions that it may call, what it has been shown, and whether its verdict stands.
import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { explainIssues } from '../../base/errors.ts';
import type { Size } from '../../base/geometry.ts';
import { loadSharp } from '../../base/sharp.ts';
import { quote, shorten } from '../../base/text.ts';
import type { Picture } from '../../protocol/computer.ts';
import { verdicts } from '../../trace/judgement.ts';
import { budgetFor } from '../history/size.ts';
import type { Model } from '../models.ts';
import type { Call, Outcome, ToolSpec } from '../provider.ts';
import { specOf, withoutNulls } from '../tools/tool.ts';
import { briefing, type Case, logFrom } from './briefing.ts';
import type { Frame } from './dossier.ts';

const limits = { frames: 40, framesAtOnce: 6, framesAtFirst: 4, logAtOnce: 20_000, reasons: 10, characters: 1000 };

const frameId = z.string().describe('Such as F3');
const words = z.string().trim().min(1);
const functions = {
  show_frames: z
    .object({ frames: z.array(frameId).min(1).max(limits.framesAtOnce) })
    .describe('See more frames of the record or of the reference.'),
  read_log: z
    .object({ from: z.int().min(1).describe('The first line'), reference: z.boolean().optional() })
    .describe('Read lines of a log that were left out.'),
  give_verdict: z
    .object({
      code: z.string().describe('The code of this case'),
      reasons: z.array(words).min(1).max(limits.reasons).describe('A sentence or two each'),
      frames: z
        .array(z.object({ frame: frameId, shows: words.describe('What you see in it that matters') }))
        .max(limits.frames)
        .describe('The frames that the verdict rests on'),
      verdict: z.enum(verdicts),
    })
    .describe('End with your verdict.'),
};

export const judgeTools: ToolSpec[] = Object.entries(functions).map(([name, takes]) =>
  specOf({ name, description: takes.description ?? '', takes }),
);

export type Ruling = { verdict: (typeof verdicts)[number]; reasons: string[]; cited: (Frame & { shows: string })[] };

const failed = (text: string): Outcome => ({ status: 'failed', text });

/** The first, the last, and others evenly between. */
function spread<Item>(items: Item[], count: number): Item[] {
  const places = Array.from({ length: count }, (_, at) => Math.round((at * (items.length - 1)) / (count - 1)));
  return items.filter((_, at) => places.includes(at));
}

export class Hearing {
  ruling: Ruling | undefined;
  readonly #case: Case;
  readonly #size: Size;
  /** It is made after the record, so no text there has it: none can end the data, or be quoted as a verdict. */
  readonly #code = randomBytes(6).toString('hex');
  readonly #frames: Map<string, Frame>;
  readonly #shown = new Set<string>();
  /** What the conversation still has room for. It is never summarised, as a verdict must rest on the frames themselves. */
  readonly #left: { frames: number; bytes: number; characters: number };

  constructor(given: Case, model: Model, size: Size) {
    const { tokens, images, bytes } = budgetFor(model);
    const { patchSize } = model.imageLimits;
    const tokensEach = Math.ceil(size.width / patchSize) * Math.ceil(size.height / patchSize);
    const frames = Math.min(limits.frames, images, Math.floor((0.6 * tokens) / tokensEach));
    this.#case = given;
    this.#size = size;
    this.#frames = new Map([...given.record.frames, ...(given.reference?.frames ?? [])].map((each) => [each.id, each]));
    // At four characters a token, the logs take up to a quarter.
    this.#left = { frames, bytes: 0.7 * bytes, characters: tokens };
  }

  /** The first messages. The last has the record's last frame. */
  async opening(turns: number): Promise<{ text: string; picture: Picture }[]> {
    const { record, reference } = this.#case;
    const characters = Math.min(this.#left.characters / 2, 2 * limits.logAtOnce);
    const told = briefing(this.#case, { code: this.#code, characters, frames: this.#left.frames, turns });
    this.#left.characters -= told.length;
    const lasts = [reference?.frames.at(-1), record.frames.at(-1)];
    const messages: { text: string; picture: Picture }[] = [];
    // Backwards, so that the frames which matter most are sure to fit.
    for (const frame of [
      ...(reference?.frames.slice(-1) ?? []),
      ...spread(record.frames, limits.framesAtFirst),
    ].reverse()) {
      const picture = await this.#take(frame);
      if (typeof picture === 'string' && messages.length === 0) throw new Error(picture);
      if (typeof picture === 'string') continue;
      const whose = frame.id.startsWith('R') ? 'the reference' : 'the record';
      messages.unshift({ text: `Frame ${frame.id}${lasts.includes(frame) ? `, the last of ${whose}` : ''}`, picture });
    }
    return messages.map(({ text, picture }, at) => {
      const isSame = messages[at - 1]?.picture.png.equals(picture.png);
      return {
        picture,
        text: `${at === 0 ? `${told}\n\n` : ''}${text}${isSame ? ', is just like the one before.' : ':'}`,
      };
    });
  }

  /** Nothing here reaches a desktop. A verdict counts only by itself, so it rests on no frame that is still on its way. */
  async answer({ steps }: Call, isAlone: boolean): Promise<Outcome> {
    const [step] = steps;
    if (step?.kind !== 'tool' || steps.length > 1)
      return failed(`You cannot act. Call one of ${Object.keys(functions).join(', ')}, with its arguments as JSON.`);
    const input = withoutNulls(step.input);
    try {
      if (step.name === 'show_frames') return await this.#show(functions.show_frames.parse(input).frames);
      if (step.name === 'read_log') return this.#read(functions.read_log.parse(input));
      if (!isAlone) return failed('This verdict does not count. Call give_verdict once, with no other call beside it.');
      return this.#rule(functions.give_verdict.parse(input));
    } catch (error) {
      if (!(error instanceof z.ZodError)) throw error;
      return failed(`Invalid input for ${step.name}: ${explainIssues(error)}.`);
    }
  }

  /** The picture, which from now on counts as shown, or why there is none. */
  async #take(frame: Frame): Promise<Picture | string> {
    const sharp = await loadSharp();
    const png = await frame
      .read()
      .then((bytes) =>
        sharp(bytes)
          .resize({ ...this.#size, fit: 'contain' })
          .png()
          .toBuffer(),
      )
      .catch(() => undefined);
    if (!png) return `${frame.id} is missing or damaged.`;
    if (this.#left.frames === 0 || png.length > this.#left.bytes) return `There is no room for ${frame.id}.`;
    this.#left.frames--;
    this.#left.bytes -= png.length;
    this.#shown.add(frame.id);
    return { ...this.#size, png };
  }

  async #show(ids: string[]): Promise<Outcome> {
    const [sent, remarks] = [new Map<string, Picture>(), [] as string[]];
    for (const id of ids) {
      const frame = this.#frames.get(id);
      const picture = this.#shown.has(id)
        ? `You have ${id} already.`
        : frame
          ? await this.#take(frame)
          : `There is no frame ${quote(id)}.`;
      if (typeof picture === 'string') remarks.push(picture);
      else sent.set(id, picture);
    }
    const pictures = [...sent.values()];
    const order = sent.size > 0 ? [`These are, in order: ${[...sent.keys()].join(', ')}.`] : [];
    return { status: 'ok', text: [...order, ...remarks, `You can see ${this.#left.frames} more.`].join(' '), pictures };
  }

  #read({ from, reference }: z.infer<typeof functions.read_log>): Outcome {
    const dossier = reference ? this.#case.reference : this.#case.record;
    if (!dossier || from > dossier.entries.length) return failed('That log has no such line.');
    if (this.#left.characters <= 0)
      return failed('There is no room for more lines. Go by what you have, or say cannot_tell.');
    const text = logFrom(dossier, from, Math.min(this.#left.characters / 2, limits.logAtOnce), this.#code);
    this.#left.characters -= text.length;
    return { status: 'ok', text };
  }

  #rule({ code, verdict, reasons, frames }: z.infer<typeof functions.give_verdict>): Outcome {
    const again = (why: string): Outcome => failed(`This verdict does not count: ${why}. Give it again.`);
    if (code.trim() !== this.#code) return again('its code is not that of this case, which the first message has');
    const cited: Ruling['cited'] = [];
    for (const { frame: id, shows } of frames) {
      const frame = this.#frames.get(id);
      if (!frame) return again(`there is no frame ${quote(id)}`);
      if (!this.#shown.has(id)) return again(`you have not been shown ${id}`);
      cited.push({ ...frame, shows: shorten(shows, limits.characters) });
    }
    if (verdict !== 'cannot_tell' && !cited.some(({ id }) => id.startsWith('F')))
      return again('it cites no frame of the record');
    this.ruling = { verdict, reasons: reasons.map((reason) => shorten(reason, limits.characters)), cited };
    return { status: 'ok', text: 'OK' };
  }
}
