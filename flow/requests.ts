// What a flow knows of the requests that the desktop's guards have caught.
import { DeskhandError } from '../base/errors.ts';
import type { Desktop } from '../library/desktop.ts';
import { NotYet, type TimeoutOption } from '../library/waiter.ts';
import type { Computer } from '../protocol/computer.ts';
import { JournalFollower } from '../protocol/follower.ts';
import { type GuardEvent, isDenied } from '../protocol/journal.ts';
import type { Check } from './fields.ts';
import { parseRequestCheck } from './rules.ts';

export type Caught = Extract<GuardEvent, { type: 'request' }>;

/** Requests from before it began, such as an earlier row's, satisfy no check. */
export class RequestLog {
  readonly #journal: JournalFollower;
  readonly #caught: Caught[];

  /** From the journal's position `since`, or else from now. `earlier` are those of a resumed run's record. */
  static async begin({ waiter }: Desktop, since?: number, earlier?: Caught[]): Promise<RequestLog> {
    return new RequestLog(waiter.computer, since ?? (await waiter.query('guards', {})).position, earlier);
  }

  constructor(computer: Computer, position: number, earlier: Caught[] = []) {
    this.#caught = [...earlier];
    this.#journal = new JournalFollower(computer, position, (events) =>
      this.#caught.push(...events.filter((event) => event.type === 'request')),
    );
  }

  async read({ waiter }: Desktop): Promise<Caught[]> {
    await this.#journal.read(waiter.signal);
    return this.#caught;
  }

  /** Waits while a request is held, and fails if one was not let through. */
  async assertNoneDenied(desktop: Desktop): Promise<void> {
    await desktop.waiter.untilNobodyIsAsked();
    const denied = desktop.waiter.mayHold && (await this.read(desktop)).find(isDenied);
    if (denied)
      throw new DeskhandError(
        'blocked',
        `A person must agree to the request ${denied.method} ${denied.url}, and none did.`,
      );
  }
}

export async function checkRequest(
  { desktop, requests: log = new RequestLog(desktop.computer, 0) }: { desktop: Desktop; requests?: RequestLog },
  text: string,
  { fields = {}, count }: Check,
  options: TimeoutOption,
): Promise<void> {
  const wanted = parseRequestCheck(text);
  const { hold = [], block = [] } = (await desktop.waiter.query('guards', {})).guards;
  if (hold.length + block.length === 0) {
    throw new DeskhandError(
      'expect_failed',
      `This desktop does not watch requests, so none can be checked. Start it with --block '${text}'.`,
    );
  }
  await desktop.waiter.until(
    {
      expected: `the app to send the request ${text}${count === undefined ? '' : ` ${count} ${count === 1 ? 'time' : 'times'}`}`,
    },
    options,
    async () => {
      const requests = (await log.read(desktop)).filter(
        ({ method, url, rule, outcome }) =>
          rule && outcome !== 'withdrawn' && URL.canParse(url) && wanted.matches(method, new URL(url)),
      );
      const fitting = requests.filter((request) =>
        Object.entries(fields).every(([name, value]) =>
          request.fields.some((field) => field.name === name && field.value === value),
        ),
      );
      if (count === undefined ? fitting.length > 0 : fitting.length === count) return true;
      const details = requests
        .slice(-3)
        .map(
          (request) =>
            `- ${request.method} ${request.url} ${JSON.stringify(Object.fromEntries(request.fields.map(({ name, value }) => [name, value])))}`,
        );
      return new NotYet(
        `${requests.length} such requests were caught, and ${fitting.length} had the given fields`,
        'expect_failed',
        details,
      );
    },
  );
}

/** The rules that have matched nothing since the desktop started. */
export async function unmatchedRules(desktop: Desktop): Promise<string[]> {
  const { guards, matchedRules } = await desktop.waiter.query('guards', {});
  return [...(guards.hold ?? []), ...(guards.block ?? [])].filter((rule) => !matchedRules.includes(rule));
}
