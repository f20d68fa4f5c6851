// One client's dealings with the desktop: what it has seen, what it has done, and what it has yet to hear.
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { Space } from '../../agent/space.ts';
import { codeOf, DeskhandError, type ErrorInfo, errorInfo } from '../../base/errors.ts';
import { Desktop } from '../../library/desktop.ts';
import { Form } from '../../library/form.ts';
import { Refs } from '../../library/refs.ts';
import type { WaiterOptions } from '../../library/waiter.ts';
import type { Computer, Picture } from '../../protocol/computer.ts';
import { isTakeover, unlessTakeover } from '../../protocol/takeover.ts';
import { ClientInput } from './input.ts';
import { News } from './news.ts';

/** What a tool has to say. It is filled in as the tool goes, so a failure loses none of it. */
export type McpReply = { lines: string[]; pictures: Picture[]; withScreen: boolean };

export type McpCall = { session: McpSession; reply: McpReply; signal: AbortSignal };

const takeoverMessages: Record<string, string> = {
  human_in_control:
    'A person has taken control of the desktop, so you can neither see nor use it. Tell your user, or try screenshot later.',
  stale_epoch: 'A person has used the desktop since you last looked. Call screenshot or snapshot, and plan again.',
};

/** In base64 this stays below the 10 MB at which the SDK's client drops its connection. */
const maxPictureBytes = 6 * 2 ** 20;

/** The client's model is not known, so these are the tightest limits in use: those of Claude at standard resolution. */
export const imageLimits = { maxSide: 1568, patchSize: 28, maxPatches: 1568 };

export class McpSession {
  readonly computer: Computer;
  readonly space: Space;
  readonly input: ClientInput;
  readonly refs = new Refs();
  readonly #form = new Form();
  /** The folder whose flows this client may run. */
  readonly flowRoot: string;
  /** Whether it has ever put a key or a button down without lifting it in the same action. */
  mayHoldKeys = false;
  readonly #news: News;
  readonly #ended = new AbortController();
  /** The epoch of its last look, and that up to which it has been told of takeovers. */
  #seen: number | undefined;
  #told: number | undefined;
  #cameDuringTakeover = false;

  static async on(computer: Computer, flowRoot: string): Promise<McpSession> {
    const { position, secrets } = await computer.query('guards', {});
    const news = new News(computer, position);
    if (secrets.length > 0) news.add(`Secrets that you can type by name: ${secrets.join(', ')}.`);
    return new McpSession(computer, flowRoot, news);
  }

  private constructor(computer: Computer, flowRoot: string, news: News) {
    this.computer = computer;
    this.flowRoot = flowRoot;
    this.space = new Space(computer.size, { imageLimits, coordinates: 'pixels' });
    this.#news = news;
    this.input = new ClientInput(computer, news, (epoch) => this.#catchUp(epoch));
  }

  /** The same client on another desktop. */
  async on(computer: Computer): Promise<McpSession> {
    return new McpSession(computer, this.flowRoot, new News(computer, (await computer.query('guards', {})).position));
  }

  takeNews(): Promise<string> {
    return this.#news.take().catch(() => '');
  }

  /** The library, on the desktop as the client last saw it. A flow finds its own way, and so can wait out a takeover. */
  desktop(
    signal: AbortSignal,
    {
      waitsForPeople = false,
      ...options
    }: Pick<WaiterOptions, 'timeout' | 'onNote'> & { waitsForPeople?: boolean } = {},
  ): Promise<Desktop> {
    const computer = this.input.computerAt(waitsForPeople ? undefined : this.#seen);
    const form = waitsForPeople ? undefined : this.#form;
    return Desktop.on(computer, {
      ...options,
      signal,
      form,
      failsOnTakeover: !waitsForPeople,
      placeOf: this.space.placeOf,
    });
  }

  /** Only a tool that `looks` works after a hand-back: any other was planned on a screen that has gone. */
  async answer(looks: boolean, work: (call: McpCall) => Promise<void>, signal: AbortSignal): Promise<CallToolResult> {
    const reply: McpReply = { lines: [], pictures: [], withScreen: false };
    let failure: ErrorInfo | undefined;
    try {
      const epoch = await this.#epoch();
      if (!looks && epoch !== (this.#seen ?? epoch)) throw new DeskhandError('stale_epoch', '');
      this.#seen = epoch;
      await this.#news.collect();
      await work({ session: this, reply, signal });
    } catch (error) {
      failure = errorInfo(error);
    }
    if (reply.withScreen && !signal.aborted && !isTakeover(failure?.code)) {
      await this.#addScreen(reply).catch((error: unknown) => {
        failure ??= errorInfo(error);
      });
    }
    // A client that has cancelled reads no answer, so its news waits for the next.
    const news = signal.aborted ? '' : await this.takeNews();
    const fault = failure && `${failure.code}: ${takeoverMessages[failure.code] ?? failure.message}`;
    // Some clients refuse an error that holds a picture, and others paste it into the text as base64.
    const pictures = await Promise.all(
      (failure ? [] : reply.pictures).map((picture) => this.space.pictureToModel(picture)),
    );
    if (failure && reply.pictures.length > 0 && !isTakeover(failure.code))
      reply.lines.push('Call screenshot to see the screen now.');
    const count = pictures.length;
    while (pictures.reduce((bytes, { png }) => bytes + png.length, 0) > maxPictureBytes) pictures.shift();
    if (pictures.length < count) reply.lines.push(`The first ${count - pictures.length} pictures did not fit.`);
    return {
      content: [
        { type: 'text', text: [fault, ...reply.lines, news].filter(Boolean).join('\n') },
        ...pictures.map(({ png }) => ({ type: 'image' as const, mimeType: 'image/png', data: png.toString('base64') })),
      ],
      isError: failure !== undefined,
    };
  }

  async close(): Promise<void> {
    this.#ended.abort();
    if (this.mayHoldKeys) await this.computer.release();
  }

  async #addScreen(reply: McpReply): Promise<void> {
    const observation = await this.computer.observe().catch(unlessTakeover);
    if (observation) await this.#catchUp(observation.epoch);
    if (!observation || observation.epoch !== this.#seen) {
      reply.pictures = [];
      reply.lines.push(takeoverMessages[observation ? 'stale_epoch' : 'human_in_control'] ?? '');
    } else reply.pictures.push(observation.picture);
  }

  /** Fails during a takeover. */
  async #epoch(): Promise<number> {
    const { epoch } = await this.computer.act({ actions: [] }).catch((error: unknown) => {
      this.#cameDuringTakeover ||= codeOf(error) === 'human_in_control';
      throw error;
    });
    this.#told ??= this.#cameDuringTakeover ? epoch - 1 : epoch;
    await this.#catchUp(epoch);
    return epoch;
  }

  async #catchUp(epoch: number): Promise<void> {
    if (this.#told === undefined || epoch <= this.#told) return;
    const handBack = await this.computer.untilHandedBack(this.#told, this.#ended.signal);
    this.#told = handBack.epoch;
    this.refs.forget();
    this.input.recorder.addTakeover();
    this.#news.add(
      'A person used the desktop and has handed it back.',
      ...handBack.notes.map((note) => `Their note: ${note}`),
    );
  }
}
