// One client's dealings with the desktop: what it has seen, what it has done, and what it has yet to hear.
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import type { Space } from '../../agent/space.ts';
import type { Computer, Picture } from '../../desktop/computer.ts';
import { isTakeover, unlessTakeover } from '../../desktop/control.ts';
import { codeOf, DeskhandError, type ErrorInfo, errorInfo } from '../../desktop/errors.ts';
import { Desktop } from '../../desktop/library/desktop.ts';
import { Refs } from '../../desktop/tree/refs.ts';
import { Driven, type Parts } from './driven.ts';
import { News } from './news.ts';
import { Recorder } from './recorder.ts';
import { messageToModel, spaceFor } from './view.ts';

/** What a tool has to say. It is filled in as the tool goes, so a failure loses none of it. */
export type Reply = { lines: string[]; pictures: Picture[]; withScreen: boolean };

export type Call = { session: Session; reply: Reply; signal: AbortSignal };

const takeoverMessages: Record<string, string> = {
  human_in_control:
    'A person has taken control of the desktop, so you can neither see nor use it. Tell your user, or try screenshot later.',
  stale_epoch: 'A person has used the desktop since you last looked. Call screenshot or snapshot, and plan again.',
};

/** In base64 this stays below the 10 MB at which the SDK's client drops its connection. */
const maxPictureBytes = 6 * 2 ** 20;

export class Session {
  readonly computer: Computer;
  readonly space: Space;
  readonly recorder: Recorder;
  readonly refs = new Refs();
  /** The folder whose flows this client may run. */
  readonly flowRoot: string;
  /** Whether it has ever put a key or a button down without lifting it in the same action. */
  mayHoldKeys = false;
  readonly #parts: Parts;
  readonly #ended = new AbortController();
  /** The epoch of its last look, and that up to which it has been told of takeovers. */
  #seen: number | undefined;
  #told: number | undefined;
  #cameDuringTakeover = false;

  static async on(computer: Computer, flowRoot: string): Promise<Session> {
    const { position, secrets } = await computer.query('guards', {});
    const news = new News(computer, position);
    if (secrets.length > 0) news.add(`Secrets that you can type by name: ${secrets.join(', ')}.`);
    return new Session(computer, flowRoot, news);
  }

  private constructor(computer: Computer, flowRoot: string, news: News) {
    this.computer = computer;
    this.flowRoot = flowRoot;
    this.space = spaceFor(computer.size);
    this.recorder = new Recorder(computer);
    this.#parts = { computer, recorder: this.recorder, news, catchUp: (epoch) => this.#catchUp(epoch) };
  }

  /** The library, on the desktop as the client last saw it. A flow finds its own way, and so can wait out a takeover. */
  async desktop(signal: AbortSignal, { waitsForPeople = false } = {}): Promise<Desktop> {
    const desktop = await Desktop.on(new Driven(this.#parts, waitsForPeople ? undefined : this.#seen));
    desktop.patience.signal = signal;
    return desktop;
  }

  /** Only a tool that `looks` works after a hand-back: any other was planned on a screen that has gone. */
  async answer(looks: boolean, work: (call: Call) => Promise<void>, signal: AbortSignal): Promise<CallToolResult> {
    const reply: Reply = { lines: [], pictures: [], withScreen: false };
    let failure: ErrorInfo | undefined;
    try {
      const epoch = await this.#epoch();
      if (!looks && epoch !== (this.#seen ?? epoch)) throw new DeskhandError('stale_epoch', '');
      this.#seen = epoch;
      await this.#parts.news.collect();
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
    const news = signal.aborted ? '' : await this.#parts.news.take().catch(() => '');
    const fault = failure && `${failure.code}: ${takeoverMessages[failure.code] ?? this.toModel(failure.message)}`;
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

  toModel(message: string): string {
    return messageToModel(message, this.space);
  }

  async close(): Promise<void> {
    this.#ended.abort();
    if (this.mayHoldKeys) await this.computer.release();
  }

  async #addScreen(reply: Reply): Promise<void> {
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
    this.recorder.addTakeover();
    this.#parts.news.add(
      'A person used the desktop and has handed it back.',
      ...handBack.notes.map((note) => `Their note: ${note}`),
    );
  }
}
